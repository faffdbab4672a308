#pragma once

// Follows commands until they have finished. The tracer holds each one's event and reads the times in batches, since
// a callback for each would cost more, and would change how drivers schedule it.

#include <atomic>
#include <functional>

#include "layer/record/describe.h"

namespace claro::layer {

struct PendingCommand;

/// A list in which a command keeps its address.
struct CommandList {
  PendingCommand *first = nullptr, *last = nullptr;

  void splice(CommandList other);
  void push(PendingCommand& command);
};

struct TracedQueue {
  // Set when the program creates it.
  uint32_t id = 0;  ///< 0 if its commands are not recorded
  DeviceNotes device;
  bool profiles = false;
  std::atomic<bool> hides_profiling = false, out_of_order = false;

  SpinLock lock;                                   ///< guards these four; no OpenCL call is made under it
  std::atomic<PendingCommand*> blocked = nullptr;  ///< one whose blocking call has not returned
  CommandList arrived, spare;
  uint64_t since_harvest = 0;
  std::atomic<bool> has_pending = false;

  std::atomic<const void*> harvester = nullptr;  ///< stands for the thread that owns these two
  CommandList waiting;
  std::atomic<uint64_t> left_waiting = 0;
};

struct PendingCommand {
  abi::ObservedLaunch observed;  ///< first, so that the driver's pointer leads back here
  CommandRecord record;
  cl_event event;
  bool event_is_shared;  ///< the program has it too
  uint32_t times_seen;   ///< by the watcher, unfinished
  PendingCommand* next;
};

/// Null for a queue that the tracer has not seen being created.
TracedQueue* find_queue(cl_command_queue queue);
/// Null if there is no memory.
TracedQueue* add_queue(cl_command_queue queue);
/// As the tracer saw the event being made; null if it did not.
TracedQueue* queue_of(cl_event event);

/// An abi::LaunchObserver.
abi::ObservedLaunch* observe_launch() noexcept;

/// Call it before the driver, and then one of the next two. Null if the command is not to be followed.
PendingCommand* begin_command(TracedQueue* queue, uint16_t call) noexcept;
void abandon_command(TracedQueue& queue, PendingCommand& command) noexcept;
void follow_command(TracedQueue& queue, PendingCommand& command, cl_event event, bool event_is_shared) noexcept;

/// Call them around the driver, if its call blocks.
void note_blocking(TracedQueue& queue, PendingCommand& command) noexcept;
void note_return(TracedQueue& queue, PendingCommand& command) noexcept;

/// Records the commands that have finished, and lets go of their events. It waits for another thread that is doing
/// the same, so that commands cannot pile up behind one that has lost its processor.
void harvest(TracedQueue* queue) noexcept;
/// The same for every queue. It waits only with `surely`.
void harvest_all(bool surely) noexcept;

/// Calls `ask(held)`, while the tracer keeps its reference to `event` or stays without one.
void with_reference_fixed(cl_event event, const std::function<void(bool)>& ask);

}  // namespace claro::layer
