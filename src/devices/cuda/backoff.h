#pragma once

#include <sched.h>

#include <algorithm>

#include "support/waiting.h"

namespace claro::cuda {

/// Paces a thread that polls. It spins at first, and then sleeps for a small share of the time so far, so that a wait
/// ends hardly later than it could and a long one costs hardly any processor time.
class Backoff {
 public:
  /// The usual `spin` is for a thread that has nothing else to do.
  explicit Backoff(Clock::duration spin = std::chrono::milliseconds(4)) : spin_(spin) {}

  /// A change of `wakeups` from `seen` ends a sleep.
  void pause(const FutexWord& wakeups = FutexWord{}, int32_t seen = 0) {
    using namespace std::chrono_literals;
    constexpr int kShare = 128;
    constexpr Clock::duration kSelfishSpin = 50us, kShortestNap = 10us, kLongestNap = 2ms;
    const Clock::duration elapsed = Clock::now() - start_;
    if (elapsed >= spin_)
      futex_wait(wakeups, seen, std::clamp(elapsed / kShare, kShortestNap, kLongestNap));
    else if (elapsed >= kSelfishSpin)
      sched_yield();
    else
      arch::pause();
  }
  void restart() { start_ = Clock::now(); }

 private:
  Clock::duration spin_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace claro::cuda
