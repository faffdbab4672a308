#pragma once

// A forked child has only the thread that forked. What the others had locked must not stay locked in it.

#include <cstdint>
#include <mutex>

#include "support/waiting.h"

namespace claro {

/// How many forks lie between the first process and this one.
uint32_t fork_depth();

/// Makes a fork by another thread wait while it lives. It may be nested, and must not span a call into the host.
class DeferFork {
 public:
  DeferFork() { begin(); }
  ~DeferFork() { end(); }
  DeferFork(const DeferFork&) = delete;
  DeferFork& operator=(const DeferFork&) = delete;

 private:
  friend class ForkSafeMutex;
  static void begin();
  static void end();
};

/// For short changes to data. A fork waits for the holder, so the child finds the data whole.
class ForkSafeMutex {
 public:
  void lock() {
    DeferFork::begin();
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    DeferFork::end();
  }

 private:
  std::mutex mutex_;
};

/// For long work that can be done again, such as a compilation. A fork does not wait, and the child finds it unlocked.
class ForkResetMutex {
 public:
  void lock();
  bool try_lock();
  void unlock();

 private:
  FutexWord holder_ = 0;  ///< 1 more than the `fork_depth` of the process that locked it
};

}  // namespace claro
