#pragma once

// Catches the host's own loads and stores in memory that is not its to use.

#include <array>
#include <atomic>

#include "layer/order/command.h"
#include "layer/order/watchpoints.h"
#include "support/intrusive_list.h"

namespace claro::layer {

/// While one lives, this thread's accesses are the driver's.
class InsideCall {
 public:
  /// `may_run_commands` unless the call surely leaves the program's buffers alone.
  explicit InsideCall(bool may_run_commands = true) {
    if (depth_++ == 0 && may_run_commands && has_watchpoints_) [[unlikely]]
      review_watchpoints();
  }
  ~InsideCall() { --depth_; }
  InsideCall(const InsideCall&) = delete;

  static bool active() { return depth_ > 0; }

 private:
  friend class Trap;

  /// The driver's accesses raise SIGTRAP too, so they go if the program has taken over or blocked that signal.
  static void review_watchpoints();

  static constinit inline thread_local int depth_ = 0;
  static constinit inline thread_local bool has_watchpoints_ = false;  ///< it may be out of date
};

/// Call it when the driver calls back. If that is on a thread of its own, the thread gets no watchpoints, since it may
/// go on to carry out the very command that the callback enqueues.
void note_callback_thread();

/// It reports the first access that it catches, and then lets the program go on. One thread at a time may use it.
class Trap {
 public:
  enum class Cause : uint8_t { not_awaited, unmapped };

  /// `origin` is the command that took the memory from the host.
  Trap(const Region& addresses, Cause cause, const Origin& origin);
  ~Trap();
  Trap(const Trap&) = delete;

  /// Sets the processor's watchpoints on four words, for the calling thread. They cost system
  /// calls, so only the first commands from each site get them. False if there are none to be had.
  bool watch_words();
  /// Whether they have been on every byte all along.
  [[nodiscard]] bool is_wholly_watched() const { return is_wholly_watched_; }
  /// The watchpoints were given up because the driver kept hitting them.
  [[nodiscard]] bool was_overrun() const { return was_overrun_; }

  /// Protects whole pages against all threads. The driver must not touch them meanwhile.
  void guard(const Region& pages);
  void lift_guard();
  [[nodiscard]] bool is_guarded() const { return is_guarded_; }

  [[nodiscard]] bool has_sprung() const { return has_sprung_; }

 private:
  friend class TrapList;

  struct Watchpoint {
    uint64_t address = 0;
    void* mapping = nullptr;
  };

  const Region addresses_;
  const Cause cause_;
  const Origin origin_;
  // The list's lock guards changes to the rest, which the signal handlers make too.
  ListLink<Trap> link_;
  std::array<Watchpoint, kWatchpointsOfThread> watchpoints_;
  uint64_t thread_ = 0;
  uint32_t hits_of_driver_ = 0;
  Region pages_;
  std::atomic<bool> is_guarded_ = false, has_sprung_ = false, was_overrun_ = false, is_wholly_watched_ = false;
};

/// Reports an access that was caught where it was not safe to report, if there is one. Hold no lock.
void report_deferred_access() noexcept;

/// The child of a fork has no watchpoints, and its pages are its own.
void lift_traps_in_child();

}  // namespace claro::layer
