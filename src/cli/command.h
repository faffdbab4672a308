#pragma once

#include <functional>
#include <stdexcept>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace claro::cli {

inline constexpr int kFine = 0, kProblemFound = 1, kWrongUsage = 2;

/// A mistake in the command line that only shows once the command runs.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Does a subcommand's work once its options are parsed, and returns the exit status.
using Action = std::function<int()>;

/// Each declares its options on its own subcommand.
Action define_bench(CLI::App& command);
Action define_run(CLI::App& command);
Action define_trace(CLI::App& command);
Action define_report(CLI::App& command);
Action define_capture(CLI::App& command);
Action define_replay(CLI::App& command);
Action define_doctor(CLI::App& command);
Action define_info(CLI::App& command);

}  // namespace claro::cli
