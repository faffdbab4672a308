#pragma once

// Runs the user's program so that whoever started `claro` can treat the two as one process.

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "cli/run/group_witness.h"
#include "support/files.h"

namespace claro::cli {

struct CannotRun : std::system_error {
  using std::system_error::system_error;

  /// What a shell would give.
  [[nodiscard]] int exit_status() const { return code() == std::errc::no_such_file_or_directory ? 127 : 126; }
};

/// Why `claro` killed a program.
enum class Stop : uint8_t { at_timeout, at_finding };

/// How a program ended.
struct Outcome {
  int exit_status = 0;
  int signal = 0;  ///< if one killed it
  std::optional<Stop> stop;
};

/// Throws CannotRun if `name` is plainly no program, before that mistake costs an earlier run's output.
void require_program(const std::string& name);

class Program {
 public:
  /// Starts it with this process's environment. From here on signals to this process are the program's.
  /// Throws CannotRun.
  explicit Program(std::vector<std::string> command, std::optional<double> timeout_seconds = {});

  /// Readable when there is something for `attend` to do.
  [[nodiscard]] int events() const { return signals_.get(); }

  /// Passes signals on, and stops while the program is stopped. Empty while the program lives.
  std::optional<Outcome> attend();

  /// Until `attend` or `has_outlived_interrupt` is due; -1 for never.
  [[nodiscard]] int milliseconds_to_next_alarm() const;
  /// True once for each SIGINT that has not ended it within a moment.
  bool has_outlived_interrupt();

  /// Kills it and its descendants.
  void stop(Stop reason);

 private:
  using Alarm = std::optional<std::chrono::steady_clock::time_point>;

  void pass_on(int signal, pid_t sender);

  FileDescriptor signals_;
  pid_t id_ = 0;
  std::optional<GroupWitness> witness_;
  Alarm timeout_, after_interrupt_;
  std::optional<Stop> stop_;
};

/// Raises the signal as if it were neither blocked, ignored nor handled.
void take_default_action(int signal);

}  // namespace claro::cli
