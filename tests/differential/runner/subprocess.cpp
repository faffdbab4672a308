#include "differential/runner/subprocess.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

namespace claro::differential {
namespace {

/// An exception must not unwind into the parent's code.
[[noreturn]] void serve(int socket, const std::function<Bytes(const Bytes&)>& answer) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  while (const std::optional<Bytes> message = receive_message(socket)) send_message(socket, answer(*message));
  _exit(0);
}

}  // namespace

Subprocess::Subprocess(const std::function<Bytes(const Bytes&)>& answer) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor theirs(ends[1]);
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (id_ != 0) return;
  socket_ = FileDescriptor();
  serve(theirs.get(), answer);
}

int Subprocess::stop() {
  int status = 0;
  if (const pid_t id = std::exchange(id_, 0)) {
    kill(id, SIGKILL);
    waitpid(id, &status, 0);
  }
  return status;
}

}  // namespace claro::differential
