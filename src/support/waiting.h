#pragma once

// Ways for a thread to wait. None is a cancellation point.

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>
#include <optional>

#include "support/arch/instructions.h"

namespace claro {

using Clock = std::chrono::steady_clock;
using FutexWord = std::atomic<int32_t>;

/// Sleeps while `word` is `expected`, but may return early. False if `timeout` passed.
bool futex_wait(const FutexWord& word, int32_t expected, std::optional<Clock::duration> timeout = std::nullopt);
void futex_wake(const FutexWord& word, int threads = INT_MAX);

/// Polls `done` for about as long as it takes to put a thread to sleep and wake it. False if it never held.
bool spin_until(const auto& done) {
  constexpr std::chrono::microseconds kLimit{60};
  constexpr int kPollsPerClockReading = 16;
  if (done()) return true;
  for (const auto deadline = Clock::now() + kLimit; Clock::now() < deadline;) {
    for (int poll = 0; poll < kPollsPerClockReading; ++poll) {
      arch::pause();
      if (done()) return true;
    }
  }
  return false;
}

/// For sections of a few instructions, where a mutex would sleep longer than the section lasts.
class SpinLock {
 public:
  void lock() {
    if (held_.exchange(1, std::memory_order_acquire)) lock_contended();
  }
  void unlock() { held_.store(0, std::memory_order_release); }

 private:
  void lock_contended();

  FutexWord held_ = 0;
};

}  // namespace claro
