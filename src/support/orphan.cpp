#include "support/orphan.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

#include "support/arithmetic.h"
#include "support/cancellation.h"
#include "support/files.h"
#include "support/fork.h"
#include "support/text.h"
#include "support/waiting.h"

// Sanitizers take `clone` for a fork, and would reset the state that it shares with the host.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

namespace claro {
namespace {

constinit ForkSafeMutex mutex;
constinit unsigned own_children = 0, counted_at_depth = 0;
constinit std::atomic<unsigned> forks_under_way = 0;

constinit pid_t ended_orphan = 0;
constinit Clock::time_point ended_at;
constinit bool init_reaps = true;

/// In a container it may not, and each orphan would stay a zombie.
bool orphans_are_reaped() {
  using namespace std::chrono_literals;
  const std::scoped_lock lock(mutex);
  if (ended_orphan != 0 && Clock::now() - ended_at > 5s)  // some reap only now and then
    init_reaps &= read_file(cat("/proc/", std::exchange(ended_orphan, 0), "/stat")).value_or("").find(") Z ") ==
                  std::string::npos;
  return init_reaps;
}

}  // namespace

OwnChild::OwnChild() : depth_(fork_depth()) {
  const DeferCancellation deferred;
  const std::scoped_lock lock(mutex);
  if (std::exchange(counted_at_depth, depth_) != depth_) own_children = 0;
  siginfo_t ignored;
  host_has_children_ =
      forks_under_way > 0 || (own_children == 0 && waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0);
  own_children += !host_has_children_;
}

OwnChild::~OwnChild() {
  const std::scoped_lock lock(mutex);
  own_children -= !host_has_children_ && depth_ == counted_at_depth;
}

void note_fork(ForkStep step) {
  if (step == ForkStep::before) ++forks_under_way;
  if (step == ForkStep::in_parent) --forks_under_way;
  if (step == ForkStep::in_child) forks_under_way = 0;
}

void note_end_of_orphan(pid_t id) {
  const std::scoped_lock lock(mutex);
  if (ended_orphan == 0) std::tie(ended_orphan, ended_at) = std::pair(id, Clock::now());
}

bool start_as_orphan(const std::function<void()>& start) {
  int adopts_orphans = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
  if (adopts_orphans || getpid() == 1 || !orphans_are_reaped()) return false;
  const DeferCancellation deferred;
  std::vector<std::max_align_t> stack(64 * kKiB / sizeof(std::max_align_t));
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto body = [](void* function) {
    (*static_cast<const std::function<void()>*>(function))();
    return 0;
  };
  // Only a wait that asks for it sees a child that has no exit signal.
  const pid_t id =
      __clone(body, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, const_cast<std::function<void()>*>(&start));
  if (id > 0) waitpid(id, nullptr, __WCLONE);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return id > 0;
}

}  // namespace claro
