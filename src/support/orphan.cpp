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
#include "support/fork.h"

namespace claro {
namespace {

constinit ForkSafeMutex mutex;
constinit unsigned own_children = 0, counted_at_depth = 0;

}  // namespace

OwnChild::OwnChild() : depth_(fork_depth()) {
  const DeferCancellation deferred;
  const std::scoped_lock lock(mutex);
  if (std::exchange(counted_at_depth, depth_) != depth_) own_children = 0;
  siginfo_t ignored;
  host_has_children_ = own_children == 0 && waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
  own_children += !host_has_children_;
}

OwnChild::~OwnChild() {
  const std::scoped_lock lock(mutex);
  own_children -= !host_has_children_ && depth_ == counted_at_depth;
}

bool start_as_orphan(const std::function<void()>& start) {
  int adopts_orphans = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
  if (adopts_orphans || getpid() == 1) return false;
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
      clone(body, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, const_cast<std::function<void()>*>(&start));
  if (id > 0) waitpid(id, nullptr, __WCLONE);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return id > 0;
}

}  // namespace claro
