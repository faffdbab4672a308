#include "layer/capture/session.h"

#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <system_error>

#include "layer/report/supervisor.h"
#include "support/channel.h"
#include "support/child_process.h"
#include "support/fork.h"
#include "support/text.h"

namespace claro::layer::capturing {
namespace {

// Never destroyed, since exit handlers may launch. The examiner ends when its socket closes.
ChildProcess* examiner = nullptr;
pid_t examiners_host = 0;
constinit ForkResetMutex examiner_mutex;

template <class Answer>
Answer ask(const capture::Question& question) {
  const std::scoped_lock lock(examiner_mutex);
  if (!examiner || examiners_host != getpid()) {
    examiner = new ChildProcess(request->claro, {"replay", capture::kExaminerFlag, run_folder()},
                                environment_for_children(), ChildProcess::Lifetime::background);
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
  auto asked = decode<capture::Request>(read_file(run_file(capture::kRequestFile)).value_or(""));
  if (!asked) return false;
  counts = static_cast<capture::Counts*>(map_run_file(capture::kCountsFile, sizeof *counts));
  if (!counts) return false;
  request = new capture::Request(std::move(*asked));
  return true;
}

std::string own_file(std::string_view suffix) {
  // The examiner of an earlier process with this id may still be emptying that one's files.
  static const auto start = Clock::now().time_since_epoch().count();
  return run_file(cat(getpid(), '-', start, suffix));
}

capture::ProgramFacts ask_examiner(const capture::Recipe& recipe) { return ask<capture::ProgramFacts>(recipe); }
capture::Verdict ask_examiner(const capture::EndedLaunch& launch) { return ask<capture::Verdict>(launch); }

bool claim_capture() { return mkdir(run_file(capture::kKeptFolder).c_str(), S_IRWXU) == 0; }

void keep(const capture::EndedLaunch& launch) {
  const auto take = [](const std::string& from, const char* to) {
    return access(run_file(to).c_str(), F_OK) == 0 || std::rename(from.c_str(), run_file(to).c_str()) == 0;
  };
  if (!take(launch.before, capture::kKeptBefore) ||
      (launch.launch.has_results && !take(launch.after, capture::kKeptAfter)) ||
      !replace_file(run_file(capture::kKeptLaunch), encode(launch.launch)))
    throw std::system_error(errno, std::generic_category(), "cannot keep the launch in the temporary folder");
}

}  // namespace claro::layer::capturing
