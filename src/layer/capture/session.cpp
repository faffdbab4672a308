#include "layer/capture/session.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <system_error>

#include "support/channel.h"
#include "support/child_process.h"
#include "support/fork.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::layer::capturing {
namespace {

// Never destroyed, since exit handlers may launch. The examiner ends when its socket closes.
const std::string* folder = nullptr;
ChildProcess* examiner = nullptr;
pid_t examiners_host = 0;
constinit ForkResetMutex examiner_mutex;

std::string path_of(std::string_view name) { return cat(*folder, '/', name); }

template <class Answer>
Answer ask(const capture::Question& question) {
  const std::scoped_lock lock(examiner_mutex);
  if (!examiner || examiners_host != getpid()) {
    examiner = new ChildProcess(request->claro, {"replay", capture::kExaminerFlag, *folder}, environment_for_children(),
                                ChildProcess::Lifetime::background);
    examiners_host = getpid();
  }
  std::optional<Answer> answer;
  if (send_message(examiner->socket(), encode(question)))
    answer = decode<Answer>(receive_message(examiner->socket()).value_or(""));
  // The examiner has forked, so this only reaps the process that it left behind.
  if (!examiner->is_orphan()) examiner->stop();
  if (answer) return std::move(*answer);
  const std::unique_ptr<ChildProcess> ended(std::exchange(examiner, nullptr));
  const std::string said = one_line(ended->output());
  throw std::runtime_error(cat("Claro's helper process ended", said.empty() ? "" : ": ", said));
}

}  // namespace

const capture::Request* request = nullptr;
capture::Counts* counts = nullptr;

bool join_session() {
  const std::optional<std::string> given = settings::kRunFolder.get();
  if (!given) return false;
  auto asked = decode<capture::Request>(read_file(cat(*given, '/', capture::kRequestFile)).value_or(""));
  if (!asked) return false;
  folder = new std::string(*given);
  const FileDescriptor file(open(path_of(capture::kCountsFile).c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = mmap(nullptr, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) return false;
  counts = static_cast<capture::Counts*>(mapped);
  request = new capture::Request(std::move(*asked));
  return true;
}

std::string own_file(std::string_view suffix) {
  // The examiner of an earlier process with this id may still be emptying that one's files.
  static const auto start = Clock::now().time_since_epoch().count();
  return path_of(cat(getpid(), '-', start, suffix));
}

capture::ProgramFacts ask_examiner(const capture::Recipe& recipe) { return ask<capture::ProgramFacts>(recipe); }
capture::Verdict ask_examiner(const capture::EndedLaunch& launch) { return ask<capture::Verdict>(launch); }

bool claim_capture() { return mkdir(path_of(capture::kKeptFolder).c_str(), S_IRWXU) == 0; }

void keep(const capture::EndedLaunch& launch) {
  const auto take = [](const std::string& from, const char* to) {
    return access(path_of(to).c_str(), F_OK) == 0 || std::rename(from.c_str(), path_of(to).c_str()) == 0;
  };
  if (!take(launch.before, capture::kKeptBefore) ||
      (launch.launch.has_results && !take(launch.after, capture::kKeptAfter)) ||
      !replace_file(path_of(capture::kKeptLaunch), encode(launch.launch)))
    throw std::system_error(errno, std::generic_category(), "cannot keep the launch in the temporary folder");
}

}  // namespace claro::layer::capturing
