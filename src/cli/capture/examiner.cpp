#include "cli/capture/examiner.h"

#include <unistd.h>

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
      if (request_.finds_non_finite) apply(scanned_, [&] { return find_non_finite(ended, *devices_, verdict); });
      if (request_.compare) apply(compared_, [&] { return compare(ended, request_.tolerance, *devices_, verdict); });
    } catch (const std::runtime_error& problem) {
      verdict.unchecked.push_back(cat("launches of kernel '", ended.launch.kernel, "': ", problem.what()));
    }
    // Each takes a message to `claro run`.
    std::erase_if(verdict.notices, [&](const std::string& text) { return !told_.insert(text).second; });
    return verdict;
  }

 private:
  std::string folder_;
  capture::Request request_;
  std::optional<Devices> devices_;
  std::set<Digest> scanned_, compared_;  ///< the kernels that each has done with
  std::set<std::string> told_;
};

}  // namespace

void serve_as_examiner(const std::string& run_folder) {
  replay::end_with_socket();
  Examiner examiner(run_folder);
  while (const auto question = decode<capture::Question>(receive_message(STDIN_FILENO).value_or(""))) {
    const auto* recipe = std::get_if<capture::Recipe>(&*question);
    send_message(STDIN_FILENO, recipe ? encode(read_program(*recipe))
                                      : encode(examiner.examine(std::get<capture::EndedLaunch>(*question))));
  }
  _exit(kFine);
}

}  // namespace claro::cli::capturing
