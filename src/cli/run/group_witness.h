#pragma once

#include <sys/types.h>

#include "support/files.h"

namespace claro::cli {

/// An idle process in our process group. A signal does not say whether it went to us alone or, like Ctrl-C, to the
/// whole group, in which case the program has it already; the witness knows. Block all signals before making one.
class GroupWitness {
 public:
  explicit GroupWitness(pid_t program);
  ~GroupWitness();
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }

  /// Whether the witness got this signal since it was last asked.
  bool also_got(int signal);

  /// While we are stopped, somebody may continue or kill the program alone.
  void wake_us_with_program(bool enabled);

 private:
  bool ask(int request);

  FileDescriptor line_;
  pid_t id_ = 0;
};

}  // namespace claro::cli
