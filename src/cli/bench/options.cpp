#include <CLI/CLI.hpp>
#include <memory>

#include "cli/bench/bench.h"
#include "cli/bench/worker.h"
#include "cli/command.h"

namespace claro::cli {

Action define_bench(CLI::App& command) {
  const auto options = std::make_shared<BenchOptions>();
  const auto add_filter = [&](const char* name, std::vector<std::string>& patterns, const std::string& what) {
    command.add_option(name, patterns, "Only the " + what + " whose names contain TEXT, or 'all'")->delimiter(',');
  };
  add_filter("--kernel", options->kernels, "kernels");
  add_filter("--overhead", options->overheads, "overheads");
  add_filter("--scaling", options->scaling, "measures of growth at ten times the size");
  add_filter("--platform", options->platforms, "platforms");
  command.add_option("--device", options->device, "Only the devices of this type")
      ->check(CLI::IsMember({"cpu", "gpu"}))
      ->type_name("cpu|gpu");
  CLI::Option* quick =
      command.add_flag("--quick", options->quick, "Small problems: checks results, but times them poorly");
  command.add_option("--scale", options->scale, "Multiply each kernel's work by this power of two")
      ->check(CLI::Range(1, 64))
      ->excludes(quick);
  command.add_option("--rounds", options->rounds, "Samples per figure (default 5, or 2 with --quick)")
      ->check(CLI::Range(1, 1000));
  command.add_option("--timeout", options->timeout_seconds, "Seconds to wait for one sample")
      ->check(CLI::Range(1, 86400))
      ->type_name("SECONDS")
      ->capture_default_str();
  command.add_flag("--check", options->check, "Add Claro's CPU device with the checks of `claro run --check`");
  CLI::Option* json = command.add_flag("--json", options->json, "Print JSON instead of a table");
  command.add_flag("--list", options->list, "Name the measures, and take none")->excludes(json);
  const CLI::Option* worker = command.add_flag(kWorkerFlag)->group("");

  return [options, worker] {
    if (*worker) serve_as_worker();
    return run_bench(*options);
  };
}

}  // namespace claro::cli
