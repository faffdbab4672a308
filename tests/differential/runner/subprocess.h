#pragma once

#include <sys/types.h>

#include <functional>

#include "support/channel.h"
#include "support/files.h"

namespace claro::differential {

/// A fork of this process that answers each message with one of its own. It is killed with this object, or when its
/// parent dies. Unlike a ChildProcess it keeps the libraries that `claro run` injected.
class Subprocess {
 public:
  /// The caller must have no other thread, and so must not have used OpenCL.
  explicit Subprocess(const std::function<Bytes(const Bytes&)>& answer);
  ~Subprocess() { stop(); }
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

  [[nodiscard]] int socket() const { return socket_.get(); }
  /// Returns its wait status.
  int stop();

 private:
  FileDescriptor socket_;
  pid_t id_ = 0;
};

}  // namespace claro::differential
