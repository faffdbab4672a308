#include "layer/record/commands.h"

#include <pthread.h>

#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "layer/explain/vendor.h"
#include "layer/handle_map.h"
#include "layer/record/session.h"
#include "support/threads.h"

namespace claro::layer {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr uint64_t kBatch = 32;
constexpr std::chrono::milliseconds kWatchPeriod{20}, kWatcherLingers{1000}, kPatience{1000};

struct EventNotes {
  std::atomic<TracedQueue*> queue = nullptr;
  std::atomic<bool> held = false;
};

constinit HandleMap<TracedQueue, 8> queues;
constinit HandleMap<EventNotes, 16> events;
constinit thread_local PendingCommand* being_enqueued = nullptr;
constinit std::atomic<bool> watching = false, exiting = false;

/// The right to a queue's waiting commands. A driver may call the program back while the tracer has it, so a thread
/// waits neither for itself nor for ever.
class Turn {
 public:
  Turn(TracedQueue& queue, bool wait) : queue_(queue) {
    const void* const self = &being_enqueued;
    std::optional<Clock::time_point> deadline;
    for (const void* owner = nullptr; !queue.harvester.compare_exchange_strong(owner, self); owner = nullptr) {
      if (!wait || owner == self) return;
      if (!deadline) deadline = Clock::now() + kPatience;
      if (Clock::now() > *deadline) return;
      std::this_thread::yield();
    }
    taken_ = true;
  }
  ~Turn() {
    if (taken_) queue_.harvester.store(nullptr, std::memory_order_release);
  }
  Turn(const Turn&) = delete;

  explicit operator bool() const { return taken_; }

 private:
  TracedQueue& queue_;
  bool taken_ = false;
};

void write_command(CommandRecord& record) {
  record.header.bytes = record.dimensions != 0 ? sizeof record : offsetof(CommandRecord, global);
  write_record(record.header);
}

/// The record to write, if the watcher has now seen the command so often that it may never end.
std::optional<CommandRecord> overdue_record(PendingCommand& command) {
  constexpr uint32_t kOverdue = 3;
  if (++command.times_seen != kOverdue) return std::nullopt;
  CommandRecord early = command.record;
  command.record.progress = Progress::ended_late;
  early.progress = Progress::overdue;
  early.timed = false;
  return early;
}

void record_overdue(TracedQueue& queue) {
  uint64_t left = queue.out_of_order.load(kRelaxed) ? kBatch : 1;
  for (PendingCommand* command = queue.waiting.first; command && left > 0; command = command->next, --left)
    if (auto record = overdue_record(*command)) write_command(*record);
  std::unique_lock lock(queue.lock);
  auto record = queue.blocked ? overdue_record(*queue.blocked) : std::nullopt;
  lock.unlock();
  if (record) write_command(*record);
}

/// False if the command has yet to finish.
bool try_to_record(PendingCommand& command) {
  CommandRecord& record = command.record;
  cl_int status = CL_QUEUED;
  const bool told = untraced.clGetEventInfo(command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                            nullptr) == CL_SUCCESS;
  if (told && status > CL_COMPLETE) return false;
  record.status = told ? status : CL_COMPLETE;
  record.timed &= record.status == CL_COMPLETE;
  for (cl_uint moment = 0; record.timed && moment < record.times.size(); ++moment)
    record.timed = untraced.clGetEventProfilingInfo(command.event, CL_PROFILING_COMMAND_QUEUED + moment,
                                                    sizeof(cl_ulong), &record.times[moment], nullptr) == CL_SUCCESS;
  record.facts = command.observed.facts;
  write_command(record);
  if (EventNotes* notes = command.event_is_shared ? events.find(command.event) : nullptr)
    notes->held.store(false, kRelaxed);
  untraced.clReleaseEvent(command.event);
  return true;
}

/// With `whole`, it looks past an unfinished command of an out-of-order queue.
void harvest_in_turn(TracedQueue& queue, bool whole) {
  const OwnCalls own;
  {
    const std::scoped_lock lock(queue.lock);
    queue.waiting.splice(std::exchange(queue.arrived, {}));
    queue.since_harvest = 0;
  }
  CommandList done, left;
  uint64_t passed_over = 0;
  for (PendingCommand* next = queue.waiting.first; next;) {
    PendingCommand& command = *std::exchange(next, next->next);
    if (try_to_record(command)) {
      done.push(command);
    } else if (whole && queue.out_of_order.load(kRelaxed)) {
      left.push(command);
      ++passed_over;
    } else {
      left.splice({&command, queue.waiting.last});
      break;
    }
  }
  queue.waiting = left;
  if (whole) queue.left_waiting.store(passed_over, kRelaxed);
  const std::scoped_lock lock(queue.lock);
  done.splice(queue.spare);
  queue.spare = done;
  queue.has_pending.store(left.first || queue.arrived.first, kRelaxed);
}

void harvest(TracedQueue& queue, bool whole, bool wait) {
  if (!queue.has_pending.load(kRelaxed)) return;
  if (const Turn turn(queue, wait); turn) harvest_in_turn(queue, whole);
}

bool is_cheap_to_search(const TracedQueue& queue) { return queue.left_waiting.load(kRelaxed) < kBatch; }

/// Records what finishes while the program sleeps or hangs. It ends when idle, so it keeps no process alive.
void watch() {
  for (auto busy = Clock::now(); !exiting && Clock::now() - busy < kWatcherLingers;) {
    std::this_thread::sleep_for(kWatchPeriod);
    queues.for_each([&](TracedQueue& queue) {
      if (!queue.has_pending.load(kRelaxed) && !queue.blocked.load(kRelaxed)) return;
      busy = Clock::now();
      // Once the process is exiting, the driver may be gone at any moment.
      if (const Turn turn(queue, false); turn && !exiting) {
        harvest_in_turn(queue, true);
        record_overdue(queue);
      }
    });
  }
  watching = exiting.load();
}

/// The events are the parent's, and the threads that held these locks are gone.
void forget_in_child() {
  watching = false;
  queues.for_each([](TracedQueue& queue) {
    queue.lock.unlock();
    queue.arrived = queue.waiting = queue.spare = {};
    queue.harvester = nullptr;
    queue.blocked = nullptr;
    queue.has_pending = false;
  });
}

[[gnu::noinline]] void start_watching() {
  if (watching.exchange(true)) return;
  const OwnCalls own;
  // Registered after the driver has started, so that it runs before the driver's own exit handlers.
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, forget_in_child) + std::atexit([] {
                                             exiting = true;
                                             harvest_all(true);
                                           });
  start_thread("claro-trace", watch);
}

void record_child(const abi::ObservedLaunch* root, const abi::ChildFacts* child) noexcept {
  if (session->stopped.load(kRelaxed)) return;
  const CommandRecord& parent = reinterpret_cast<const PendingCommand*>(root)->record;
  struct {
    ChildRecord record;
    std::array<char, 256> name;
  } whole;
  const size_t length = std::string_view(child->kernel).copy(whole.name.data(), whole.name.size());
  whole.record = {{static_cast<uint32_t>(sizeof(ChildRecord) + length), RecordKind::child},
                  parent.id,
                  parent.queue,
                  parent.kernel,
                  *child};
  write_record(whole.record.header);
}

}  // namespace

void CommandList::splice(CommandList other) {
  if (!other.first) return;
  (first ? last->next : first) = other.first;
  last = other.last;
}

void CommandList::push(PendingCommand& command) {
  command.next = nullptr;
  splice({&command, &command});
}

TracedQueue* find_queue(cl_command_queue queue) { return queues.find(queue); }

TracedQueue* add_queue(cl_command_queue queue) { return queues.find_or_add(queue); }

TracedQueue* queue_of(cl_event event) {
  const EventNotes* notes = events.find(event);
  return notes ? notes->queue.load(kRelaxed) : nullptr;
}

abi::ObservedLaunch* observe_launch() noexcept {
  PendingCommand* command = std::exchange(being_enqueued, nullptr);
  return command ? &command->observed : nullptr;
}

PendingCommand* begin_command(TracedQueue* queue, uint16_t call) noexcept {
  if (!queue || queue->id == 0) return nullptr;
  PendingCommand* command = nullptr;
  {
    const std::scoped_lock lock(queue->lock);
    command = queue->spare.first;
    if (command) queue->spare.first = command->next;
  }
  if (!command) command = new (std::nothrow) PendingCommand;
  if (!command) return nullptr;
  command->times_seen = 0;
  command->observed = {.child_ended = record_child};
  command->record = {
      .header = {0, RecordKind::command, call}, .id = new_id(), .queue = queue->id, .timed = queue->profiles};
  return being_enqueued = command;
}

void note_blocking(TracedQueue& queue, PendingCommand& command) noexcept {
  command.record.blocking = true;
  command.record.call_start = command.record.call_end = ticks();
  queue.blocked.store(&command, std::memory_order_release);
  if (!watching.load(kRelaxed)) start_watching();
}

void note_return(TracedQueue& queue, PendingCommand& command) noexcept {
  const std::scoped_lock lock(queue.lock);
  PendingCommand* own = &command;
  queue.blocked.compare_exchange_strong(own, nullptr, kRelaxed);
}

void abandon_command(TracedQueue& queue, PendingCommand& command) noexcept {
  being_enqueued = nullptr;
  if (command.record.progress == Progress::ended_late) write_command(command.record);
  const std::scoped_lock lock(queue.lock);
  queue.spare.push(command);
}

void follow_command(TracedQueue& queue, PendingCommand& command, cl_event event, bool event_is_shared) noexcept {
  being_enqueued = nullptr;
  if (event_is_shared) {
    EventNotes* notes = events.find_or_add(event);
    const bool held = notes && untraced.clRetainEvent(event) == CL_SUCCESS;
    if (notes) {
      notes->queue.store(&queue, kRelaxed);
      notes->held.store(held, kRelaxed);
    }
    if (!held) return abandon_command(queue, command);
  }
  command.event = event;
  command.event_is_shared = event_is_shared;
  bool due = false;
  {
    const std::scoped_lock lock(queue.lock);
    queue.arrived.push(command);
    queue.has_pending.store(true, kRelaxed);
    // A look at all that wait is paid for by as many new commands.
    due = ++queue.since_harvest >= kBatch + queue.left_waiting.load(kRelaxed);
  }
  if (!watching.load(kRelaxed)) start_watching();
  if (due) harvest(queue, true, false);
}

void harvest(TracedQueue* queue) noexcept {
  if (queue) harvest(*queue, is_cheap_to_search(*queue), true);
}

void harvest_all(bool surely) noexcept {
  queues.for_each([&](TracedQueue& queue) { harvest(queue, surely || is_cheap_to_search(queue), surely); });
}

void with_reference_fixed(cl_event event, const std::function<void(bool)>& ask) {
  TracedQueue* queue = queue_of(event);
  if (!queue) return ask(false);
  const Turn turn(*queue, true);
  ask(events.find(event)->held.load(kRelaxed));
}

}  // namespace claro::layer
