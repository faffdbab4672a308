#include "cli/capture/examiner.h"

#include <unistd.h>

#include <mutex>
#include <set>

#include "cli/capture/compare.h"
#include "cli/capture/non_finite.h"
#include "cli/capture/program_facts.h"
#include "cli/command.h"
#include "support/channel.h"
#include "support/text.h"

namespace claro::cli::capturing {
namespace {

class Examiner {
 public:
  explicit Examiner(const std::string& run_folder)
      : folder_(run_folder),
        request_(decode<capture::Request>(read_file(cat(run_folder, '/', capture::kRequestFile)).value_or(""))
                     .value_or(capture::Request())) {}

  capture::Verdict examine(const capture::EndedLaunch& ended) {
    const Digest kernel = digest_of(encode(ended.launch.program, ended.launch.kernel, ended.launch.device));
    capture::Verdict verdict{.wants_more = false};
    const auto apply = [&](std::set<Digest>& settled, const auto& look) {
      if (settled.contains(kernel)) return;
      if (look())
        verdict.wants_more = true;
      else
        settled.insert(kernel);
    };
    try {
      if (!devices_) devices_.emplace(folder_, request_);
      note_files({ended.before, ended.after, devices_->workspace().folder()});
      if (request_.finds_non_finite) apply(scanned_, [&] { return find_non_finite(ended, *devices_, verdict); });
      if (request_.compare) apply(compared_, [&] { return compare(ended, request_.tolerance, *devices_, verdict); });
    } catch (const std::runtime_error& problem) {
      verdict.unchecked.push_back(cat("launches of kernel '", ended.launch.kernel, "': ", problem.what()));
    }
    // Each takes a message to `claro run`.
    std::erase_if(verdict.notices, [&](const std::string& text) { return !told_.insert(text).second; });
    return verdict;
  }

  /// A run may have thousands of processes, and each one's snapshots are as large as its buffers. They are not removed,
  /// which could trip `claro run` as it removes its folder. Safe on any thread.
  void empty_files() {
    const std::scoped_lock lock(files_mutex_);
    std::error_code ignored;
    for (const std::string& path : files_) {
      std::filesystem::resize_file(path, 0, ignored);
      for (const std::string& name : names_in(path)) std::filesystem::resize_file(cat(path, '/', name), 0, ignored);
    }
  }

 private:
  void note_files(std::vector<std::string> paths) {
    const std::scoped_lock lock(files_mutex_);
    files_ = std::move(paths);
  }

  std::string folder_;
  capture::Request request_;
  std::optional<Devices> devices_;
  std::set<Digest> scanned_, compared_;  ///< the kernels that each has done with
  std::set<std::string> told_;
  std::mutex files_mutex_;
  std::vector<std::string> files_;  ///< and folders of them
};

}  // namespace

void serve_as_examiner(const std::string& run_folder) {
  // It lasts as long as the program, whose wait() would never return for such a child.
  const pid_t detached = fork();
  if (detached != 0) _exit(detached > 0 ? kFine : kProblemFound);
  Examiner examiner(run_folder);
  replay::end_with_socket([&] { examiner.empty_files(); });
  while (const auto question = decode<capture::Question>(receive_message(STDIN_FILENO).value_or(""))) {
    const auto* recipe = std::get_if<capture::Recipe>(&*question);
    send_message(STDIN_FILENO, recipe ? encode(read_program(*recipe))
                                      : encode(examiner.examine(std::get<capture::EndedLaunch>(*question))));
  }
  examiner.empty_files();
  _exit(kFine);
}

}  // namespace claro::cli::capturing
