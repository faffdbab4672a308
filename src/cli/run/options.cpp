#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "cli/run/run.h"

namespace claro::cli {

Action define_run(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  Attachment& attachment = options->attachment;
  command
      .add_option("--device", attachment.device,
                  "Show the program one device: gpu, cpu, accelerator, best, claro, P:D, or part of a name")
      ->type_name("SELECTOR")
      ->check([](const std::string& text) { return text.empty() ? "the selector is empty" : ""; });
  command.add_flag("--fix", attachment.fix, "Retry a launch that is refused for its local size, where that is safe");
  command.add_flag("--strict", options->strict, "Exit with 1 if there is any finding");
  command.add_option("--json", options->json_file, "Write the findings to this file")->type_name("FILE");
  command.add_flag("--layer-only", attachment.layer_only, "Attach through OPENCL_LAYERS alone, without LD_AUDIT");
  // CLI11 would split an argument such as "[a,b]" if the list were open-ended.
  constexpr int kMostWords = 1 << 24;
  const CLI::Option* words = command.add_option("PROGRAM")
                                 ->expected(kMostWords)
                                 ->allow_extra_args(false)
                                 ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
                                 ->group("");
  command.positionals_at_end()->footer("The program and its arguments come last: claro run [OPTIONS] -- PROGRAM...");

  return [options, words] {
    options->command = words->results();
    if (options->command.empty()) throw UsageError("name a program: claro run [OPTIONS] -- PROGRAM...");
    return run_explained(*options);
  };
}

}  // namespace claro::cli
