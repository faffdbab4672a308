#include "cli/run/options.h"

#include <CLI/CLI.hpp>
#include <memory>
#include <set>

#include "cli/run/debugger.h"
#include "cli/run/limits.h"
#include "cli/run/run.h"
#include "support/settings.h"
#include "support/text.h"
#include "support/words.h"

namespace claro::cli {

std::function<std::vector<std::string>()> define_program(CLI::App& command, Attachment& attachment) {
  command
      .add_option("--device", attachment.device,
                  "Show the program one device: gpu, cpu, accelerator, best, claro, rank, P:D, or part of a name")
      ->type_name("SELECTOR")
      ->check([](const std::string& text) { return text.empty() ? "the selector is empty" : ""; });
  command
      .add_option("--as", attachment.other_type, "Run on Claro's CPU device, which passes for a GPU with warps of 32")
      ->check(CLI::IsMember(std::vector<std::string>(settings::kOtherTypes.begin(), settings::kOtherTypes.end())))
      ->option_text("gpu")
      ->excludes("--device");
  command.add_option("--options", attachment.build_options, "Add these options to each of the program's builds")
      ->type_name("TEXT")
      ->allow_extra_args(false)
      ->check([](const std::string& text) { return split_words(text).unclosed.empty() ? "" : "a quote is left open"; });
  command
      .add_option("--timeout", attachment.timeout_seconds,
                  "Kill the program after this long, and say what it waits for")
      ->type_name("SECONDS")
      ->check([](const std::string& text) {
        constexpr double kMostSeconds = 1e9;
        const double seconds = std::strtod(text.c_str(), nullptr);
        return seconds > 0 && seconds <= kMostSeconds ? "" : "give a positive number of seconds, up to 1e9";
      });
  command.add_flag("--layer-only", attachment.layer_only, "Attach through OPENCL_LAYERS alone, without LD_AUDIT");
  // CLI11 would split an argument such as "[a,b]" if the list were open-ended.
  constexpr int kMostWords = 1 << 24;
  const CLI::Option* words = command.add_option("PROGRAM")
                                 ->expected(kMostWords)
                                 ->allow_extra_args(false)
                                 ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
                                 ->group("");
  const std::string usage = "claro " + command.get_name() + " [OPTIONS] -- PROGRAM...";
  command.positionals_at_end();
  return [words, usage] {
    if (words->results().empty()) throw UsageError("name a program: " + usage);
    return words->results();
  };
}

Action define_run(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  command.add_flag("--fix", options->attachment.fix,
                   "Retry a launch that is refused for its local size, where that is safe");
  command
      .add_flag("--check{memory}", options->attachment.check,
                "Run on Claro's CPU device, and find bugs in kernels; --check=races is the same")
      ->check(CLI::IsMember(std::vector<std::string>(settings::kCheckLevels.begin(), settings::kCheckLevels.end())))
      ->option_text("[=races]");
  const CLI::Option* limits = command
                                  .add_option("--limits",
                                              "Run on Claro's CPU device, within the limits of another: a selector, a "
                                              "file from `claro info --json`, full or embedded")
                                  ->type_name("SELECTOR|PROFILE");
  command.add_option("--kernel", options->kernels, "With --check, --compare or --nan: only these kernels")
      ->type_name("PATTERN")
      ->allow_extra_args(false)
      ->delimiter(',');
  command.add_flag("--no-host-checks", options->attachment.waits_only,
                   "Do not look for races between commands, or at the host's use of their memory");
  command
      .add_option("--suppressions", options->suppression_files, "Keep quiet about the findings that this file names")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_flag("--no-shipped-suppressions", options->ignores_shipped_suppressions,
                   "Report the known findings in other people's code too");
  command.add_flag("--stop-at-first", options->stops_at_first,
                   "Kill the program at its first finding, and exit with 1");
  capturing::define_watch(command, options->watch);
  command.add_flag("--strict", options->strict, "Exit with 1 if there is any finding");
  command.add_option("--json", options->json_file, "Write the findings to this file")->type_name("FILE");
  const auto arrange_debugging = define_debugging(command);
  return [options, arrange_debugging, limits, words = define_program(command, options->attachment)] {
    options->command = words();
    if (options->attachment.check && options->command.size() > 1 &&
        std::ranges::count(settings::kCheckLevels, options->command.front()) != 0)
      throw UsageError("write --check=" + options->command.front());
    if (!options->kernels.empty() && !options->attachment.check && !options->watch.request.examines())
      throw UsageError("--kernel needs --check, --compare or --nan");
    options->watch.request.kernels = options->kernels;
    const std::string device = lower_case(options->attachment.device.value_or("claro"));
    if ((options->attachment.check || *limits) &&
        !std::set<std::string>{"cpu", "gpu", "accelerator", "claro", "best", "rank"}.contains(device))
      throw UsageError(
          cat(*limits ? "--limits" : "--check",
              " runs on Claro's CPU device; --device can only make that pass for a cpu, gpu or accelerator"));
    if (*limits) impose_limits(find_limits(limits->as<std::string>()));
    arrange_debugging(*options);
    return run_explained(*options);
  };
}

}  // namespace claro::cli
