#include "support/fork.h"

#include <pthread.h>

namespace claro {
namespace {

/// A fork is its only writer. It prefers readers, which is why they may nest.
constinit pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;
constinit uint32_t depth = 0;

void start_child() {
  fork_lock = PTHREAD_RWLOCK_INITIALIZER;  // the thread has another id here, and cannot unlock it
  ++depth;
}

// At load, since a fork could cut a later registration short. It is the first, so other handlers may still lock.
[[gnu::constructor(101)]] void watch_forks() {
  pthread_atfork([] { pthread_rwlock_wrlock(&fork_lock); }, [] { pthread_rwlock_unlock(&fork_lock); }, start_child);
}

int32_t this_process() { return static_cast<int32_t>(depth + 1); }

}  // namespace

uint32_t fork_depth() { return depth; }

void DeferFork::begin() { pthread_rwlock_rdlock(&fork_lock); }
void DeferFork::end() { pthread_rwlock_unlock(&fork_lock); }

bool ForkResetMutex::try_lock() { return holder_.exchange(this_process()) != this_process(); }

void ForkResetMutex::lock() {
  while (!try_lock()) futex_wait(holder_, this_process());
}

void ForkResetMutex::unlock() {
  holder_ = 0;
  futex_wake(holder_);
}

}  // namespace claro
