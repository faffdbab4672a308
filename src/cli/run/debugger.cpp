#include "cli/run/debugger.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <set>
#include <utility>

#include "abi/build_options.h"
#include "abi/debugging.h"
#include "cli/drivers.h"
#include "cli/program_path.h"
#include "cli/run/report.h"
#include "support/debug_settings.h"
#include "support/debug_stops.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::cli {
namespace {

using Command = std::vector<std::string>;

struct DebugOptions {
  bool is_on = false;
  std::optional<std::string> item;
};

/// gdb cannot start a script.
Command with_interpreter(Command command) {
  constexpr size_t kLongestLine = 256;
  constexpr const char* kBlank = " \t";
  const std::string path = path_of_program(command.front());
  std::string line = read_file(path, kLongestLine).value_or("");
  if (!line.starts_with("#!")) return command;
  line = line.substr(2, line.find('\n') - 2);
  line.erase(line.find_last_not_of(kBlank) + 1).erase(0, line.find_first_not_of(kBlank));
  const size_t gap = line.find_first_of(kBlank);
  command.front() = path;
  if (gap != std::string::npos) command.insert(command.begin(), line.substr(line.find_first_not_of(kBlank, gap)));
  command.insert(command.begin(), line.substr(0, gap));
  return command;
}

Command under_debugger(Command command, bool starts_at_once) {
  const Command allow_kernels{"-iex", "set breakpoint pending on"};
  const std::string name = std::filesystem::path(command.front()).filename();
  const bool is_gdb = name == "gdb" || name == "gdb-multiarch";
  if (is_gdb) command.insert(command.begin() + 1, allow_kernels.begin(), allow_kernels.end());
  if (is_gdb || name == "gdbserver" || name == "cgdb" || name == "lldb" || name.starts_with("lldb-")) return command;

  try {
    require_program(command.front());
  } catch (const CannotRun&) {
    return command;  // the run says so, with a shell's exit status
  }
  if (path_of_program("gdb") == "gdb") throw UsageError("--debug needs gdb, which is not on the PATH");
  Command words{"gdb", "-q"};
  words.insert(words.end(), allow_kernels.begin(), allow_kernels.end());
  if (starts_at_once)
    words.insert(words.end(), {"-ex", "run"});
  else
    print_notice("to stop in a kernel, type `break KERNEL` or `break KERNEL.cl:LINE`, and then `run`");
  words.emplace_back("--args");
  command = with_interpreter(std::move(command));
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

void arrange(const DebugOptions& debug, RunOptions& run) {
  Attachment& attachment = run.attachment;
  const std::string device = lower_case(attachment.device.value_or("claro"));
  if (!std::set<std::string>{"cpu", "gpu", "accelerator", "claro"}.contains(device))
    throw UsageError(
        "--debug runs on Claro's CPU device; --device can only make that pass for a cpu, gpu or accelerator");
  // The last is for programs that come as binaries.
  add_build_options(attachment, cat("-g -cl-opt-disable ", abi::kLinesOption));
  attachment.layer_only |= defies_auditing(run.command.front());
  // To kill the debugger would defeat it.
  const bool stops = std::exchange(run.stops_at_first, false) || attachment.check;
  setenv(settings::kDebug.name, std::string(stops ? kStopAtFindings : "1").c_str(), 1);
  if (debug.item) setenv(settings::kDebugItem.name, debug.item->c_str(), 1);
  // Another thread's breakpoint would interrupt a step.
  setenv(settings::kThreads.name, "1", /*replace=*/0);
  run.command = under_debugger(std::move(run.command), debug.item || stops);
}

}  // namespace

std::function<void(RunOptions&)> define_debugging(CLI::App& command) {
  const auto debug = std::make_shared<DebugOptions>();
  CLI::Option* flag = command.add_flag("--debug", debug->is_on,
                                       "Run in gdb, with kernels that it can step through; --check stops at findings");
  command.add_option("--item", debug->item, "With --debug, stop where the work-item with this global id starts")
      ->option_text("[KERNEL:]X[,Y[,Z]]")
      ->needs(flag)
      ->check([](const std::string& text) {
        return abi::WatchedItem::parse(text) ? "" : "it takes a global id, such as 5 or blur:640,360";
      });
  return [debug](RunOptions& run) {
    if (debug->is_on) arrange(*debug, run);
  };
}

}  // namespace claro::cli
