#include "support/waiting.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace claro {

bool futex_wait(const FutexWord& word, int32_t expected, std::optional<Clock::duration> timeout) {
  const int64_t nanoseconds = std::chrono::nanoseconds(timeout.value_or(Clock::duration{})).count();
  const timespec limit{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  return syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, timeout ? &limit : nullptr) == 0 || errno != ETIMEDOUT;
}

void futex_wake(const FutexWord& word, int threads) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads); }

void SpinLock::lock_contended() {
  const auto acquire = [this] {
    return !held_.load(std::memory_order_relaxed) && !held_.exchange(1, std::memory_order_acquire);
  };
  // A holder that takes this long has lost its processor, and may need ours.
  while (!spin_until(acquire)) futex_wait(held_, 1, std::chrono::microseconds(50));
}

}  // namespace claro
