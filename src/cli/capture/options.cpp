// The options of `claro capture` and `claro replay`, and those of `claro run` that watch launches.

#include "cli/run/options.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/capture/capture.h"
#include "cli/capture/examiner.h"
#include "cli/replay/device_process.h"
#include "cli/replay/replay.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cli {
namespace {

constexpr const char* kAboutTolerance = "Let floating point differ by this alone: 16ulp, 1e-5 (relative) or 1e-9abs";

std::string check_count(const std::string& text) {
  const uint64_t count = parse_number(text).value_or(0);
  return count >= 1 && count < UINT32_MAX ? "" : "it takes a whole number from 1";
}

}  // namespace

void capturing::define_watch(CLI::App& run, WatchOptions& options) {
  CLI::Option* compare = run.add_option("--compare", options.request.compare,
                                        "Repeat each launch on this device, and name those that differ")
                             ->type_name("SELECTOR");
  run.add_option("--tolerance", options.request.tolerance, kAboutTolerance)->type_name("LIMIT")->needs(compare);
  run.add_flag("--nan", options.request.finds_non_finite, "Name the launches that make a NaN or an infinity");
  run.add_option("--capture", options.file, "Keep the first launch with a finding of --compare, --nan or --check")
      ->type_name("FILE");
  run.get_option("--check")->each([&options](const std::string&) { options.is_checked = true; });
}

Action define_capture(CLI::App& command) {
  const auto options = std::make_shared<capturing::CaptureOptions>();
  capture::Request& request = options->watch.request;
  request.launch = 1;
  command.add_option("-o,--output", options->watch.file, "Write the capture to this file")
      ->type_name("FILE")
      ->required();
  command.add_option("--kernel", request.kernels, "Count only the launches of these kernels")
      ->type_name("PATTERN")
      ->allow_extra_args(false)
      ->delimiter(',');
  command.add_option("--launch", request.launch, "Capture this launch")
      ->type_name("N")
      ->check(check_count)
      ->default_str("1");
  return [options, words = define_program(command, options->attachment)] {
    options->command = words();
    return run_captured(*options);
  };
}

Action define_replay(CLI::App& command) {
  const auto options = std::make_shared<replay::Options>();
  const auto add = [&](const char* name, auto& value, const char* type, const char* what) {
    return command.add_option(name, value, what)->type_name(type)->allow_extra_args(false);
  };
  command.add_option("FILE", options->file, "A capture");
  CLI::Option* device = add("--device", options->device, "SELECTOR", "Run on this device, and not on the captured one");
  CLI::Option* all = command.add_flag("--all", options->all, "Run on every device, or on all that --device matches");
  add("--source", options->source, "FILE", "Use this source for the kernel");
  add("--options", options->build_options, "TEXT", "Use these build options in place of the captured ones");
  add("-D", options->macros, "NAME=VALUE", "Define a macro; with --tune, try each of NAME=1,2,4");
  add("--local", options->locals, "SIZE", "Use a local size such as 16x16, or any; with --tune, try only these")
      ->delimiter(',');
  add("--global", options->global, "SIZE", "Use another global size");
  add("--tolerance", options->tolerance, "LIMIT", kAboutTolerance);
  CLI::Option* runs = add("--runs", options->runs, "N", "Time this many runs")->check(check_count);
  add("--timeout", options->timeout_seconds, "SECONDS", "Give up on a run after this long")
      ->check(check_count)
      ->default_str(cat(replay::kDefaultTimeLimit.count()));
  CLI::Option* tune =
      command.add_flag("--tune", options->tune, "Find the fastest local size and macros that give right results")
          ->excludes(all);
  CLI::Option* json = command.add_flag("--json", options->json, "Print JSON");
  CLI::Option* emit = add("--emit-c", options->c_file, "FILE", "Write a C program that needs only -lOpenCL")
                          ->excludes(all, tune, json, runs);
  command.add_flag("--check{memory}", options->check, "Run under `claro run --check`")
      ->check(CLI::IsMember(std::vector<std::string>(settings::kCheckLevels.begin(), settings::kCheckLevels.end())))
      ->option_text("[=races]")
      ->excludes(device, all, tune, emit, runs);
  command.add_flag("--debug", options->debug, "Run under `claro run --debug`")->excludes(device, all, tune, emit, runs);
  const CLI::Option* worker = command.add_flag(replay::kWorkerFlag)->group("");
  const CLI::Option* examiner = command.add_option(capture::kExaminerFlag)->group("");
  return [options, worker, examiner] {
    if (*worker) replay::serve_as_worker();
    if (*examiner) capturing::serve_as_examiner(examiner->results().front());
    if (options->file.empty()) throw UsageError("name a capture: claro replay [OPTIONS] FILE");
    return replay::run(*options);
  };
}

}  // namespace claro::cli
