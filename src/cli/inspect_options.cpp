// The options of `claro info` and `claro doctor`.

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "cli/doctor/doctor.h"
#include "cli/info/info.h"

namespace claro::cli {
namespace {

void add_timeout(CLI::App& command, int& seconds) {
  command.add_option("--timeout", seconds, "Seconds to wait for a driver to load or answer")
      ->check(CLI::Range(1, 86400))
      ->type_name("SECONDS")
      ->capture_default_str();
}

}  // namespace

Action define_info(CLI::App& command) {
  const auto options = std::make_shared<info::Options>();
  command.add_flag("--all", options->all, "Every property, not only the summary");
  command.add_flag("-l,--list", options->list, "Only the names of platforms and devices");
  command.add_flag("--raw", options->raw, "Every property, in clinfo's raw format");
  command.add_flag("--json", options->json, "Every property, in clinfo's JSON format");
  command
      .add_option("-d,--device", options->device,
                  "Only these devices: P:D, best, gpu, cpu, accelerator, claro, rank or part of a name")
      ->type_name("SELECTOR");
  command.add_option("--prop", options->properties, "Only properties whose names contain TEXT; implies --raw");
  command.add_flag("-a,--all-props", options->try_all, "Also try properties that a device does not advertise");
  command.add_flag("-A,--always-all-props", options->show_all, "As -a, and show those that fail");
  add_timeout(command, options->timeout_seconds);
  return [options] { return info::run(*options); };
}

Action define_doctor(CLI::App& command) {
  const auto options = std::make_shared<doctor::Options>();
  command.add_flag("--json", options->json, "Print JSON instead of text");
  add_timeout(command, options->timeout_seconds);
  command.add_option("--device-folder", options->device_folder, "Where the device nodes are")
      ->check(CLI::ExistingDirectory)
      ->type_name("FOLDER")
      ->capture_default_str();
  command.add_option("program", options->program, "After --: examine the loader and drivers that this command gets");
  const CLI::Option* worker = command.add_flag(inspect::kWorkerFlag)->group("");
  return [options, worker] {
    if (*worker) inspect::serve_as_worker();
    return doctor::run(*options);
  };
}

}  // namespace claro::cli
