#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/files.h"
#include "support/orphan.h"
#include "support/waiting.h"

namespace claro {

using Environment = std::vector<std::string>;

/// The host's, without the libraries that were injected into the host.
Environment environment_for_children();

/// A program whose standard input is a socket to us, and whose output is kept. It is killed if it outlives this.
class ChildProcess {
 public:
  /// One in the `background` runs on between the host's calls. Where the host has children, it is not made another: it
  /// then has no wait status, and must end by itself when its socket closes.
  enum class Lifetime : uint8_t { awaited, background };

  /// Throws std::system_error if the program cannot be started.
  explicit ChildProcess(const std::string& program, std::vector<std::string> arguments = {},
                        Environment environment = environment_for_children(), Lifetime lifetime = Lifetime::awaited);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] int socket() const { return socket_.get(); }

  /// Ends the child if it still runs, and returns its wait status. Empty if the host reaped it first.
  std::optional<int> stop();

  /// Another thread may call these while one waits for the child's answer.
  void hang_up();
  [[nodiscard]] Clock::duration processor_time() const;

  [[nodiscard]] bool is_orphan() const { return is_orphan_; }

  /// It cannot be undone.
  void use_idle_processors_only() const;

  /// The start of what it wrote to its standard output and standard error.
  [[nodiscard]] std::string output() const;

 private:
  FileDescriptor socket_, output_;
  std::atomic<pid_t> id_ = 0;
  const OwnChild counted_;
  bool is_orphan_ = false;
};

/// "Segmentation fault" or "exit status 3", for a wait status.
std::string describe_status(int status);

}  // namespace claro
