#pragma once

// All that this stage knows of a process, behind one lock.

#include <mutex>

#include "layer/explain/vendor.h"
#include "layer/order/closed_mappings.h"
#include "layer/order/graph.h"
#include "support/fork.h"

namespace claro::layer {

/// If not, commands are followed only to explain a hang.
inline bool checks_memory = true;

class Tracker {
 public:
  /// Never destroyed: exit handlers still make calls.
  static Tracker& instance();

  /// Call it when the program has learnt something, or the driver has got further.
  void catch_up(Outbox& outbox) {
    transfers.end_awaited(graph.timeline(), outbox);
    closed.renew_traps(transfers, outbox);
  }

  ForkSafeMutex mutex;
  Graph graph;
  PendingTransfers transfers;
  ClosedMappings closed;
  bool may_await_host = false;  ///< some command could poll the host's memory

 private:
  Tracker();
};

void deliver(const Outbox& outbox);

/// Runs `work(tracker, outbox)` under the lock, and then reports what it has found.
void track(const auto& work) noexcept {
  Outbox outbox;
  on_the_side([&] {
    Tracker& tracker = Tracker::instance();
    {
      const std::scoped_lock lock(tracker.mutex);
      work(tracker, outbox);
    }
    deliver(outbox);
  });
}

/// Asks the driver how far it is with the first `most` unfinished commands of `only`, or of every queue, and lets go of
/// the events of those that have finished. The program learns nothing by it.
void poll_commands(cl_command_queue only, size_t most) noexcept;

/// So that the events keep nothing alive. Which of their commands is running is then unknown.
void drop_events(cl_command_queue only) noexcept;

/// The program has seen `status` for that command.
void note_status(const CommandRef& command, cl_int status) noexcept;

/// The program has seen that some commands have ended, and which they are is unknown.
void note_unknown_wait() noexcept;

/// A command will call the program, which may then use what the earlier ones have left, or tell other threads so.
void note_host_code() noexcept;

/// `is_safe` if the call waits for the allocation's commands first.
void note_free(const CallInfo& call, const void* start, bool is_safe) noexcept;

}  // namespace claro::layer
