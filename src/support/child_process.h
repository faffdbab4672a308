#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/cancellation.h"
#include "support/files.h"

namespace claro {

/// A program whose standard input is a socket to us, and whose output is kept. It is killed if it outlives this.
class ChildProcess {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit ChildProcess(const std::string& program, std::vector<std::string> arguments = {});
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] int socket() const { return socket_.get(); }

  /// Ends the child if it still runs, and returns its wait status. Empty if the host reaped it first.
  std::optional<int> stop();

  /// The start of what it wrote to its standard output and standard error.
  [[nodiscard]] std::string output() const;

 private:
  DeferCancellation deferred_;
  FileDescriptor socket_, output_;
  pid_t id_ = 0;
};

/// "Segmentation fault" or "exit status 3", for a wait status.
std::string describe_status(int status);

}  // namespace claro
