#include "cli/run/program.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "cli/program_path.h"
#include "cli/run/descendants.h"
#include "cli/run/system_call.h"
#include "support/waiting.h"

namespace claro::cli {

void require_program(const std::string& name) {
  const auto refuse = [&](int error) { throw CannotRun(error, std::generic_category(), "cannot run " + name); };
  const std::string path = path_of_program(name);
  if (path.find('/') == std::string::npos) refuse(ENOENT);
  if (access(path.c_str(), X_OK) != 0) refuse(errno == EACCES ? EACCES : ENOENT);
  if (std::filesystem::is_directory(path)) refuse(EACCES);
}

Program::Program(std::vector<std::string> command, std::optional<double> timeout_seconds) {
  if (timeout_seconds)
    timeout_ = Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(*timeout_seconds));
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  sigset_t all, inherited_mask;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &inherited_mask);
  const auto inherited_reaping = std::signal(SIGCHLD, SIG_DFL);
  signals_ = FileDescriptor(checked(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals"));

  auto [from_child, to_parent] = socket_pair();
  const pid_t parent = getpid();
  id_ = checked(fork(), "cannot start a process");
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that cannot be passed on
    if (getppid() != parent) raise(SIGKILL);
    std::signal(SIGCHLD, inherited_reaping);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    _exit(write(to_parent.get(), &error, sizeof error) > 0 ? 0 : 1);
  }
  to_parent = FileDescriptor();
  witness_.emplace(id_);
  if (int error = 0; read(from_child.get(), &error, sizeof error) > 0) {
    waitpid(id_, nullptr, 0);
    throw CannotRun(error, std::generic_category(), "cannot run " + command[0]);
  }
}

std::optional<Outcome> Program::attend() {
  for (signalfd_siginfo arrived{}; read(signals_.get(), &arrived, sizeof arrived) > 0;)
    pass_on(static_cast<int>(arrived.ssi_signo), static_cast<pid_t>(arrived.ssi_pid));

  int status = 0;
  if (waitpid(id_, &status, stop_ ? 0 : WNOHANG | WUNTRACED) != id_) {
    if (timeout_ && Clock::now() >= *timeout_) stop(Stop::at_timeout);
    return std::nullopt;
  }
  if (WIFEXITED(status)) return Outcome{.exit_status = WEXITSTATUS(status)};
  if (WIFSIGNALED(status)) return Outcome{.signal = WTERMSIG(status), .stop = stop_};
  witness_->wake_us_with_program(true);
  take_default_action(WSTOPSIG(status));
  witness_->wake_us_with_program(false);
  return std::nullopt;
}

int Program::milliseconds_to_next_alarm() const {
  if (!timeout_ && !after_interrupt_) return -1;
  constexpr Clock::time_point kNever = Clock::time_point::max();
  const Clock::duration left = std::min(timeout_.value_or(kNever), after_interrupt_.value_or(kNever)) - Clock::now();
  return std::clamp<int64_t>(std::chrono::ceil<std::chrono::milliseconds>(left).count(), 0, INT_MAX);
}

bool Program::has_outlived_interrupt() {
  if (!after_interrupt_ || Clock::now() < *after_interrupt_) return false;
  after_interrupt_.reset();
  return true;
}

void Program::stop(Stop reason) {
  if (stop_) return;
  stop_ = reason;
  kill_with_descendants(id_);
}

void Program::pass_on(int signal, pid_t sender) {
  constexpr std::chrono::milliseconds kTimeToEnd{500};
  if (signal == SIGINT) after_interrupt_ = Clock::now() + kTimeToEnd;
  if (signal == SIGCHLD || sender == getpid() || sender == witness_->id()) return;
  const bool whole_group = witness_->also_got(signal);
  if (sender == id_) {
    if (!whole_group) kill(getppid(), signal);  // it meant the process that started it
  } else if (!whole_group || getpgid(id_) != getpgrp()) {
    kill(id_, signal);
  }
}

void take_default_action(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  sigprocmask(SIG_BLOCK, &only, nullptr);
}

}  // namespace claro::cli
