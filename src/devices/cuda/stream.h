#pragma once

#include <deque>
#include <set>

#include "devices/cuda/launch_batch.h"
#include "devices/cuda/perform.h"
#include "devices/cuda/process.h"
#include "devices/cuda/spinning_mutex.h"

namespace claro::cuda {

class Streams;

/// Serves one queue at a time. The thread that submits a command puts it in the CUDA stream, and the queue's next may
/// follow at once. A command that needs a thread's attention, and noticing what has ended, are for whoever waits, or
/// else for the stream's own thread.
class Stream {
 public:
  /// Throws runtime::DeviceError.
  Stream(DeviceParts& parts, Streams& siblings);

  void submit(runtime::Command& command, bool awaited) noexcept;
  /// As runtime::Device::assist.
  bool assist(runtime::Command& command) noexcept;
  /// Something waits for a command that is in the stream.
  void watch() noexcept;

  /// Sends the launches that are held back.
  void flush() noexcept;
  /// Its queue is gone.
  void forget_queue() noexcept;

  enum class Role { waiter, own_thread };
  /// Does what can be done without waiting for anything new. False if that was nothing.
  bool step(Role role) noexcept;
  [[nodiscard]] bool is_busy() const { return has_attended_ || retired_ < launched_; }
  /// Adds the names of the kernels that may have been running.
  void add_unfinished_kernels(std::set<std::string>& kernels);

 private:
  /// A command that is in the CUDA stream.
  struct Flight {
    runtime::Command* command;
    const char* fault = nullptr;
    Mark before, after;  ///< without `after`, it has ended when a later one has, or when the stream is idle
    cl_ulong descendant_nanoseconds = 0;
    bool is_held = false;  ///< in the batch; only the newest flights can be
    bool has_run = false;  ///< as have all before it, so it needs no mark
  };
  struct Attended {
    runtime::Command* command;
    uint64_t flights_ahead;  ///< as `launched_` was
  };

  Flight perform(runtime::Command& command, bool is_held) noexcept;
  // These need the lock.
  bool may_hold(const runtime::Command& command);
  void send_batch() noexcept;
  void mark_newest() noexcept;
  /// Lets go of the lock. Returns the queue's next command, if it may now be submitted.
  runtime::Command* add_flight(Flight flight, bool awaited, std::unique_lock<SpinningMutex>& lock) noexcept;
  /// Needs the lock. The newest flight has a mark, as had the one at `compared_at_`.
  void find_bottleneck();
  /// Fails a command that there is no memory to keep track of, after those ahead of it.
  void drop(runtime::Command& command) noexcept;
  /// False if the thread gave up, because only another can go on and that one does not.
  bool work_until(const auto& done, bool is_alone) noexcept;
  bool is_held_up();
  bool attend(Role role) noexcept;
  void poll(Role role) noexcept;
  bool retire(Role role) noexcept;
  void finish(Flight& flight) noexcept;
  void wake_thread() noexcept;
  [[noreturn]] void serve() noexcept;

  DeviceParts& parts_;
  Streams& siblings_;
  StreamHandle handle_;
  Performer performer_;

  SpinningMutex mutex_;
  LaunchBatch batch_;
  std::deque<Flight> flights_;
  size_t ended_ = 0;  ///< how many of them
  std::deque<Attended> attended_;
  const runtime::Command* attending_ = nullptr;
  const runtime::Command* retiring_ = nullptr;  ///< the next may follow once it has finished, while its callbacks run
  bool is_newest_awaited_ = false;
  uint64_t unmarked_ = 0;     ///< the newest flights, of which only an idle stream tells that they have ended
  uint64_t compared_at_ = 0;  ///< `launched_` at the last `find_bottleneck`
  cl_ulong last_end_ = 0;     ///< for the thread that retires

  std::atomic<uint64_t> launched_ = 0, retired_ = 0, watched_ = 0;  ///< counts of flights; the first `watched_` are
  std::atomic<bool> has_attended_ = false, has_held_ = false, is_parked_ = false;
  bool has_thread_ = false;
  const bool ends_each_command_ = is_launch_blocking();
  FutexWord wakeups_ = 0;
};

}  // namespace claro::cuda
