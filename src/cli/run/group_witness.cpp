#include "cli/run/group_witness.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "cli/run/system_call.h"
#include "support/text.h"

namespace claro::cli {
namespace {

/// Any other request is the number of a signal.
constexpr int kStartWatching = -1, kStopWatching = -2;
constexpr int kWatchMilliseconds = 200;

bool is_stopped(pid_t process) {
  std::string line;
  std::getline(std::ifstream(cat("/proc/", process, "/stat")), line, '\0');
  const size_t name_end = line.rfind(") ");
  return name_end != std::string::npos && lower_case(line.substr(name_end + 2, 1)) == "t";
}

bool take_pending(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  const timespec no_wait{};
  return sigtimedwait(&only, nullptr, &no_wait) == signal;
}

[[noreturn]] void serve(int line, pid_t program) {
  for (bool watching = false;;) {
    if (pollfd asked{line, POLLIN, 0}; poll(&asked, 1, watching ? kWatchMilliseconds : -1) <= 0) {
      if (watching && !is_stopped(program)) kill(getppid(), SIGCONT);
      continue;
    }
    int request = 0;
    if (read(line, &request, sizeof request) <= 0) _exit(0);
    watching = request == kStartWatching;
    const bool answer = request > 0 && take_pending(request);
    send(line, &answer, sizeof answer, MSG_NOSIGNAL);
  }
}

}  // namespace

GroupWitness::GroupWitness(pid_t program) {
  auto [ours, theirs] = socket_pair();
  id_ = checked(fork(), "cannot start a process");
  if (id_ == 0) {
    dup2(theirs.get(), STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    serve(STDIN_FILENO, program);
  }
  line_ = std::move(ours);
}

GroupWitness::~GroupWitness() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

// The kernel signals the youngest member of a group first, so the witness has a signal by the time we do.
bool GroupWitness::also_got(int signal) { return ask(signal); }

void GroupWitness::wake_us_with_program(bool enabled) { ask(enabled ? kStartWatching : kStopWatching); }

bool GroupWitness::ask(int request) {
  if (is_stopped(id_)) {  // a SIGSTOP to the group was undone for us alone
    kill(id_, SIGCONT);
    ask(SIGCONT);
  }
  bool answer = false;
  return send(line_.get(), &request, sizeof request, MSG_NOSIGNAL) > 0 &&
         read(line_.get(), &answer, sizeof answer) > 0 && answer;
}

}  // namespace claro::cli
