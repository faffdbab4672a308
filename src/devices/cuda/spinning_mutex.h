#pragma once

#include <mutex>

#include "support/waiting.h"

namespace claro::cuda {

/// For a lock that is mostly held for a few microseconds. To sleep for it, and to wake the sleeper, takes longer.
class SpinningMutex {
 public:
  void lock() {
    if (!spin_until([&] { return mutex_.try_lock(); })) mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace claro::cuda
