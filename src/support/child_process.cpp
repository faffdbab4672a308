#include "support/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

#include "support/arithmetic.h"
#include "support/fork.h"
#include "support/text.h"

namespace claro {
namespace {

/// A host that has closed a standard stream gets its number back for the next file, where redirection would clobber it.
FileDescriptor above_standard_streams(FileDescriptor file) {
  if (file && file.get() <= STDERR_FILENO) file = FileDescriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!file) throw std::system_error(errno, std::generic_category());
  return file;
}

/// The host's environment without the libraries that were injected into the host.
std::vector<char*> child_environment() {
  std::vector<char*> variables;
  for (char** variable = environ; variable && *variable; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("LD_PRELOAD=") && !text.starts_with("LD_AUDIT=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

pid_t spawn(std::string program, std::vector<std::string> words, int input, int output) {
  const std::vector<char*> environment = child_environment();
  std::vector<char*> arguments{program.data()};
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // Default signal handling, and a process group of its own: a Ctrl-C that the host survives must not end the child.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t id = 0;
  const int error = posix_spawn(&id, program.c_str(), &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category());
  return id;
}

}  // namespace

ChildProcess::ChildProcess(const std::string& program, std::vector<std::string> arguments) {
  const DeferFork deferred;  // a fork that held their end open would hide the child's death from us
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  FileDescriptor ours(ends[0]), theirs(ends[1]);
  socket_ = above_standard_streams(std::move(ours));
  theirs = above_standard_streams(std::move(theirs));
  output_ = above_standard_streams(open_unnamed_file("claro-child-output"));
  id_ = spawn(program, std::move(arguments), theirs.get(), output_.get());
}

ChildProcess::~ChildProcess() { stop(); }

std::optional<int> ChildProcess::stop() {
  const pid_t id = std::exchange(id_, 0);
  if (id == 0) return std::nullopt;
  int status = 0;
  pid_t reaped = waitpid(id, &status, WNOHANG);
  if (reaped == 0) {  // only now is the id known to be still the child's
    kill(id, SIGKILL);
    do reaped = waitpid(id, &status, 0);
    while (reaped < 0 && errno == EINTR);
  }
  return reaped == id ? std::optional(status) : std::nullopt;
}

std::string ChildProcess::output() const { return read_file(output_, 16 * kKiB).value_or(""); }

std::string describe_status(int status) {
  return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : cat("exit status ", WEXITSTATUS(status));
}

}  // namespace claro
