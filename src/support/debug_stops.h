#pragma once

// Under `claro run --debug`, a process stops after a finding if `claro run` has shown it. Only that knows whether the
// finding is new and not suppressed, and it has decided by the time that it answers.

#include <cstdint>
#include <string_view>

namespace claro {

/// The value of settings::kDebug that asks for this.
inline constexpr std::string_view kStopAtFindings = "findings";

bool stops_at_findings();

/// A process that the debugger did not follow would die of the trap.
bool has_debugger();

/// For `claro run`.
void note_shown_finding();

/// How many `claro run` has shown so far, with or without --debug.
uint64_t shown_findings();

/// For the process that reports: made before it does so.
class ShownFindings {
 public:
  ShownFindings() : before_(count()) {}

  [[nodiscard]] bool call_for_stop() const { return count() != before_ && has_debugger(); }

 private:
  static uint64_t count();

  uint64_t before_;
};

}  // namespace claro
