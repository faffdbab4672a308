#include "runtime/queue.h"

#include <ranges>

#include <pthread.h>

namespace claro::runtime {
namespace {

/// A thread that enqueues faster than the device executes is slowed down here, or it would fill memory.
constexpr size_t kMaxBacklog = 1024;
constexpr size_t kBacklogBatch = 512;
/// Bounds that delay, and it is spent once on a command: that may be waiting for the very thread that enqueues.
constexpr std::chrono::milliseconds kBacklogPatience{20};

}  // namespace

constinit IntrusiveList<Queue, &Queue::link_> Queue::all_;

void Queue::watch_forks() {
  pthread_atfork(lock_for_fork, [] { graph_lock().unlock(); }, abandon_all_after_fork);
}

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties, std::shared_ptr<DeviceQueue> on_device)
    : context_(context),
      device_(device),
      flags_(flags),
      properties_(std::move(properties)),
      on_device_(std::move(on_device)),
      state_(on_device_ ? nullptr : device.open_queue()) {
  const std::scoped_lock lock(graph_lock());
  all_.push_back(*this);
}

Queue::~Queue() {
  const std::scoped_lock lock(graph_lock());
  all_.remove(*this);
  if (Queue*& slot = default_slot(*context_, device_); slot == this) slot = nullptr;
}

Queue*& Queue::default_slot(Context& context, const Device& device) {
  return context.default_queues_[position_of(device, context.devices())];
}

Ref<Queue> Queue::held_by_application(Queue* queue) {
  return Ref<Queue>::adopt(queue && queue->api_references() > 0 && queue->try_retain() ? queue : nullptr);
}

Ref<Queue> Queue::default_for(Context& context, const Device& device) {
  const std::scoped_lock lock(graph_lock());
  return held_by_application(default_slot(context, device));
}

Ref<Queue> Queue::become_default(bool replace) {
  const std::scoped_lock lock(graph_lock());
  Queue*& slot = default_slot(*context_, device_);
  if (!replace)
    if (Ref<Queue> existing = held_by_application(slot)) return existing;
  slot = this;
  return Ref(*this);
}

void Queue::enqueue(Command& command, std::span<const cl_event> wait_list, bool awaited) {
  const bool is_barrier = command.type() == CL_COMMAND_BARRIER;
  const bool follows_all = in_order() || (wait_list.empty() && (is_barrier || command.type() == CL_COMMAND_MARKER));
  command.edges_.allocate(wait_list.size() + 1);
  command.host_targets_.find_in(command.work);
  if (!awaited) take_small_source(command, wait_list, follows_all);
  command.record(Command::Moment::queued);
  command.retain();
  command.enqueuer_waits_.store(awaited, std::memory_order_relaxed);

  bool unblocked = false, crowded = false;
  Ref<Command> blocker;
  {
    const std::scoped_lock lock(graph_lock());
    Event::Edge* edge = command.edges_.data();
    bool has_new_host_turn = involves_host(command.work);
    for (cl_event handle : wait_list) {
      Event& event = *static_cast<Event*>(handle);
      if (!orders_already(event)) command.depend_on(event, *edge++);
      const Command* earlier = event.as_command();
      has_new_host_turn |= !(earlier && &earlier->queue() == this) && may_follow_host_turn(event);
    }
    if (follows_all && !unfinished_.empty()) {
      command.follows_all_earlier_ = true;
      ++command.unmet_dependencies_;
    } else if (barrier_) {
      command.depend_on(*barrier_, *edge);
    }
    if (is_barrier && !in_order()) barrier_ = &command;
    command.sequence_ = ++last_sequence_;
    unfinished_.push_back(command);
    command.host_targets_.list();
    if (has_new_host_turn) note_host_turn(command);
    crowded = ++backlog_ > kMaxBacklog && can_shorten_backlog();
    unblocked = command.unmet_dependencies_ == 0 || command.joins_pipeline();
    if (!unblocked && !in_order()) blocker = Ref(command.queue_link_.previous);
  }
  if (blocker) device_.watch(*blocker);
  if (!unblocked) {
    for (cl_event event : wait_list)
      if (const Command* awaited_command = static_cast<Event*>(event)->as_command())
        awaited_command->queue().device().watch(*awaited_command);
  }

  if (unblocked && command.doomed_) {
    command.work = NoWork{};
    command.complete(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  } else if (unblocked) {
    command.submit(awaited);
  }
  if (crowded && !awaited) await_shorter_backlog();
}

void Queue::take_small_source(Command& command, std::span<const cl_event> wait_list, bool follows_all) {
  const std::optional<ByteRange> source = small_source_of(command.work, *context_);
  if (!source || command.host_targets_.overlap(*source)) return;
  {
    const std::scoped_lock lock(graph_lock());
    const auto follows = [](cl_event event) { return may_follow_host_turn(*static_cast<Event*>(event)); };
    if (((follows_all || barrier_) && has_host_turn()) || std::ranges::any_of(wait_list, follows) ||
        HostTargets::any_listed_overlap(*source))
      return;
  }
  take_source(std::get<Copy>(command.work));
}

void Queue::note_host_turn(const Command& command) {
  host_turn_sequence_ = std::max(host_turn_sequence_, command.sequence_);
}

bool Queue::has_host_turn() const {
  return !unfinished_.empty() && unfinished_.front()->sequence_ <= host_turn_sequence_;
}

bool Queue::may_follow_host_turn(const Event& event) {
  return !event.finished() && (!event.as_command() || event.as_command()->queue().has_host_turn());
}

bool Queue::orders_already(const Event& event) const {
  const Command* earlier = event.as_command();
  return earlier && &earlier->queue() == this && !earlier->finished() && (in_order() || earlier->pipelined_);
}

Command* Queue::retire(Command& command) {
  const bool was_oldest = unfinished_.front() == &command;
  unfinished_.remove(command);
  command.host_targets_.unlist();
  --backlog_;
  if (barrier_ == &command) barrier_ = nullptr;
  Command* next = unfinished_.front();
  return was_oldest && next && next->follows_all_earlier_ ? next : nullptr;
}

Ref<Command> Queue::oldest() {
  const std::scoped_lock lock(graph_lock());
  return Ref(unfinished_.front());
}

Ref<Command> Queue::next_towards(Command& target) {
  if (target.status() != CL_QUEUED) return Ref(target);
  const std::scoped_lock lock(graph_lock());
  return Ref(target.follows_all_earlier_ && !target.finished() ? unfinished_.front() : &target);
}

void Queue::finish() {
  Ref<Command> newest;
  {
    const std::scoped_lock lock(graph_lock());
    newest = Ref(unfinished_.back());
  }
  if (!newest) return;
  if (in_order()) return newest->wait();
  device_.flush();  // so that independent commands run side by side
  for (Ref<Command> next = oldest(); next && next->sequence_ <= newest->sequence_; next = oldest()) next->wait();
}

// Markers and barriers touch no memory, and may wait for what the caller has yet to do.
void Queue::finish_all(const Context& context) {
  std::vector<Ref<Command>> commands;
  {
    const std::scoped_lock lock(graph_lock());
    for (const Queue* queue = all_.front(); queue; queue = queue->link_.next) {
      if (&queue->context() != &context) continue;
      for (Command* command = queue->unfinished_.back(); command; command = command->queue_link_.previous) {
        if (command->type() == CL_COMMAND_MARKER || command->type() == CL_COMMAND_BARRIER) continue;
        commands.emplace_back(command);
        if (queue->in_order()) break;
      }
    }
  }
  for (const Ref<Command>& command : commands | std::views::reverse) command->wait();
}

bool Queue::can_shorten_backlog() const {
  const Command* oldest = unfinished_.front();
  return oldest && oldest->unmet_dependencies_ == 0 && oldest->sequence_ != stalled_sequence_;
}

void Queue::await_shorter_backlog() {
  Ref<Command> awaited;
  uint64_t oldest_sequence = 0;
  {
    const std::scoped_lock lock(graph_lock());
    if (backlog_ <= kMaxBacklog) return;
    Command* command = unfinished_.front();
    oldest_sequence = command->sequence_;
    for (size_t passed = 0; passed < kBacklogBatch; ++passed) command = command->queue_link_.next;
    awaited = Ref(command);
  }
  device_.flush();
  device_.watch(*awaited);
  if (awaited->sleep(kBacklogPatience)) return;
  const std::scoped_lock lock(graph_lock());
  stalled_sequence_ = oldest_sequence;
}

// Another thread that has just enqueued is likely about to wait, which spares the child a failure.
void Queue::lock_for_fork() {
  using namespace std::chrono_literals;
  const auto is_between_calls = [] {
    for (const Queue* queue = all_.front(); queue; queue = queue->link_.next)
      if (const Command* last = queue->unfinished_.back();
          last && !last->enqueuer_waits_ && last->enqueuer_ != this_thread_number())
        return true;
    return false;
  };
  graph_lock().lock();
  for (auto left = 50ms; left > 0ms && is_between_calls(); left -= 1ms) {
    graph_lock().unlock();
    FutexWord never = 0;
    futex_wait(never, 0, 1ms);
    graph_lock().lock();
  }
}

// The threads that were executing these commands do not exist in the child. Their callbacks and buffers are left
// alone, because they are the parent's business.
void Queue::abandon_all_after_fork() {
  for (Queue* queue = all_.front(); queue; queue = queue->link_.next) {
    // What another thread enqueued and is waiting for is that thread's own affair, like the rest of its work.
    const Command* last = queue->unfinished_.back();
    const bool is_awaited =
        last && queue->in_order() && last->enqueuer_waits_ && last->enqueuer_ != this_thread_number();
    while (Command* command = queue->unfinished_.pop_front()) {
      command->host_targets_.unlist();
      command->status_.store(CL_OUT_OF_RESOURCES);
      if (!is_awaited || command->enqueuer_ != last->enqueuer_)
        queue->fault_.store("it was still unfinished in the parent process when this process was forked");
    }
    queue->backlog_ = 0;
    queue->barrier_ = nullptr;
  }
  graph_lock().unlock();
}

}  // namespace claro::runtime
