#include "support/child_process.h"

#include <fcntl.h>
#include <sched.h>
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
#include "support/cancellation.h"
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

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Clears `as_orphan` if that cannot be had.
pid_t spawn(const std::string& program, std::vector<std::string> words, Environment variables, int input, int output,
            bool& as_orphan) {
  words.insert(words.begin(), program);
  const std::vector<char*> arguments = null_terminated(words), environment = null_terminated(variables);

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
  int error = 0;
  const auto start = [&] {
    error = posix_spawn(&id, program.c_str(), &files, &attributes, arguments.data(), environment.data());
  };
  as_orphan = as_orphan && start_as_orphan(start);
  if (!as_orphan) start();
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category());
  return id;
}

}  // namespace

Environment environment_for_children() {
  Environment variables;
  for (char** variable = environ; variable && *variable; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("LD_PRELOAD=") && !text.starts_with("LD_AUDIT=")) variables.emplace_back(text);
  }
  return variables;
}

ChildProcess::ChildProcess(const std::string& program, std::vector<std::string> arguments, Environment environment,
                           Lifetime lifetime)
    : is_orphan_(lifetime == Lifetime::background && counted_.host_has_children()) {
  const DeferFork deferred;  // a fork that held their end open would hide the child's death from us
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  FileDescriptor ours(ends[0]), theirs(ends[1]);
  socket_ = above_standard_streams(std::move(ours));
  theirs = above_standard_streams(std::move(theirs));
  output_ = above_standard_streams(open_unnamed_file("claro-child-output"));
  id_ = spawn(program, std::move(arguments), std::move(environment), theirs.get(), output_.get(), is_orphan_);
}

ChildProcess::~ChildProcess() { stop(); }

std::optional<int> ChildProcess::stop() {
  const pid_t id = id_.exchange(0);
  if (is_orphan_) {
    hang_up();
    note_end_of_orphan(id);
  }
  if (id == 0 || is_orphan_) return std::nullopt;
  const DeferCancellation deferred;
  int status = 0;
  pid_t reaped = waitpid(id, &status, WNOHANG);
  if (reaped == 0) {  // only now is the id known to be still the child's
    kill(id, SIGKILL);
    do reaped = waitpid(id, &status, 0);
    while (reaped < 0 && errno == EINTR);
  }
  return reaped == id ? std::optional(status) : std::nullopt;
}

// The thread that waits then finds the socket closed, and stops the child.
void ChildProcess::hang_up() { shutdown(socket_.get(), SHUT_RDWR); }

Clock::duration ChildProcess::processor_time() const {
  const pid_t id = id_;
  clockid_t clock{};
  timespec used{};
  if (id != 0 && clock_getcpuclockid(id, &clock) == 0) clock_gettime(clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

void ChildProcess::use_idle_processors_only() const {
  const sched_param none{};
  if (id_ != 0) sched_setscheduler(id_, SCHED_IDLE, &none);
}

std::string ChildProcess::output() const { return read_file(output_, 16 * kKiB).value_or(""); }

std::string describe_status(int status) {
  return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : cat("exit status ", WEXITSTATUS(status));
}

}  // namespace claro
