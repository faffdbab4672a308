// The guards of function-local statics, for a library that is linked with --wrap for each of these. With the C++
// library's own, a child waits for ever for an initialisation that another thread had begun at the fork.

#include "support/fork.h"

namespace claro {

/// The Itanium ABI gives a guard eight zeroed bytes, and compiled code tests the first.
struct StaticGuard {
  std::atomic<bool> is_done;
  ForkResetMutex mutex;
};
static_assert(sizeof(StaticGuard) == sizeof(uint64_t));

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_guard_acquire(StaticGuard* guard) noexcept {
  guard->mutex.lock();
  if (!guard->is_done) return 1;
  guard->mutex.unlock();
  return 0;
}

extern "C" void __wrap___cxa_guard_release(StaticGuard* guard) noexcept {
  guard->is_done = true;
  guard->mutex.unlock();
}

extern "C" void __wrap___cxa_guard_abort(StaticGuard* guard) noexcept { guard->mutex.unlock(); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace claro
