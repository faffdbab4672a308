#include "runtime/event.h"

#include "runtime/queue.h"
#include "support/arch/cache_line.h"

namespace claro::runtime {

SpinLock& graph_lock() {
  alignas(arch::kCacheLineBytes) static constinit SpinLock lock;
  return lock;
}

cl_ulong timestamp() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

void Event::add_callback(const Callback& callback) {
  std::forward_list<Callback> node{callback};
  {
    const std::scoped_lock lock(graph_lock());
    callbacks_.splice_after(callbacks_.before_begin(), node);
    has_callbacks_.store(true, std::memory_order_relaxed);
    if (!finished()) {
      if (const Command* command = as_command()) command->queue().note_host_turn(*command);
      for (const Edge* edge = first_dependant_; edge; edge = edge->next)
        edge->dependant->queue().note_host_turn(*edge->dependant);
    }
  }
  const Ref<Event> alive(*this);
  if (const Command* command = as_command()) command->queue().device().watch(*command);
  run_due_callbacks();
}

void Event::run_due_callbacks() noexcept {
  std::forward_list<Callback> due;  // ends up oldest first
  cl_int reached = CL_QUEUED;
  {
    const std::scoped_lock lock(graph_lock());
    reached = status();
    for (auto before = callbacks_.before_begin(); std::next(before) != callbacks_.end();) {
      if (reached <= std::next(before)->status)
        due.splice_after(due.before_begin(), callbacks_, before);
      else
        ++before;
    }
  }
  for (const Callback& callback : due)
    callback.function(handle(), reached < 0 ? reached : callback.status, callback.user_data);
}

void Event::advance(cl_int status) noexcept {
  status_.store(status, std::memory_order_release);
  if (has_callbacks()) run_due_callbacks();
}

void Event::complete(cl_int status) noexcept {
  Released released;
  settle(status, released);
  while (Command* command = released.doomed.pop_front()) {  // a loop, because failure may travel down a long chain
    command->work = NoWork{};
    command->settle(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, released);
  }
}

void Event::settle(cl_int status, Released& released) noexcept {
  const auto queues_reference = Ref<Command>::adopt(as_command() ? static_cast<Command*>(this) : nullptr);
  bool wake = false;
  {
    const std::scoped_lock lock(graph_lock());
    status_.store(status, std::memory_order_release);
    wake = has_sleepers_;
    for (const Edge* edge = first_dependant_; edge; edge = edge->next)
      edge->dependant->meet_dependency(status, released);
    if (queues_reference)
      if (Command* next = queues_reference->queue().retire(*queues_reference)) next->meet_dependency(status, released);
  }
  if (wake) futex_wake(status_);
  while (Command* command = released.ready.pop_front()) command->submit(false);
  if (has_callbacks()) run_due_callbacks();
}

bool Event::sleep(std::optional<Clock::duration> timeout) {
  if (finished()) return true;
  {
    const std::scoped_lock lock(graph_lock());
    has_sleepers_ = true;
  }
  const Clock::time_point deadline = timeout ? Clock::now() + *timeout : Clock::time_point::max();
  for (cl_int seen = status(); seen > CL_COMPLETE; seen = status()) {
    if (timeout) timeout = deadline - Clock::now();  // the host's signals must not make it start afresh
    if (timeout && timeout->count() <= 0) return false;
    futex_wait(status_, seen, timeout);
  }
  return true;
}

bool UserEvent::set_status(cl_int status) {
  if (is_set_.exchange(true)) return false;
  const Ref<Event> alive(*this);  // a callback may drop the application's last reference
  complete(status);
  for (Device* device : context().devices()) device->flush();
  return true;
}

Command::Command(Queue& queue, cl_command_type type) : Event(queue.context(), type, CL_QUEUED), queue_(queue) {}

Command::~Command() = default;

void Command::record(Moment moment) {
  if (queue_->profiles()) times_[static_cast<size_t>(moment)] = timestamp();
}

void Command::depend_on(Event& event, Edge& edge) {
  if (event.finished()) {
    doomed_ |= event.status() < 0;
    return;
  }
  edge = {this, nullptr};
  (event.last_dependant_ ? event.last_dependant_->next : event.first_dependant_) = &edge;
  event.last_dependant_ = &edge;
  ++unmet_dependencies_;
}

void Command::meet_dependency(cl_int status, Released& released) {
  doomed_ |= status < 0;
  if ((--unmet_dependencies_ > 0 && !joins_pipeline()) || finished())
    return;  // it has finished already if a fork cut it off
  (doomed_ ? released.doomed : released.ready).push_back(*this);
}

// A doomed command keeps waiting, or it would finish before the commands ahead of it.
bool Command::joins_pipeline() {
  const Command* previous = queue_link_.previous;
  if (!previous || !previous->pipelined_ || !follows_all_earlier_ || unmet_dependencies_ != 1 || doomed_ ||
      !queue_->in_order())
    return false;
  follows_all_earlier_ = false;
  unmet_dependencies_ = 0;
  return true;
}

Command* Command::pipeline() noexcept {
  const std::scoped_lock lock(graph_lock());
  pipelined_ = true;
  Command* next = queue_link_.next;
  return next && next->joins_pipeline() ? next : nullptr;
}

bool Command::is_watched() const {
  const std::scoped_lock lock(graph_lock());
  return has_callbacks() || has_sleepers_ || first_dependant_;
}

void Command::mark_submitted() noexcept {
  record(Moment::submitted);
  advance(CL_SUBMITTED);
}

void Command::submit(bool awaited) noexcept {
  mark_submitted();
  queue_->device().submit(*this, awaited);
}

void Command::begin() noexcept {
  advance(CL_RUNNING);
  record(Moment::started);
}

void Command::end() noexcept {
  record(Moment::completed);
  if (cl_ulong& ended = times_[static_cast<size_t>(Moment::ended)]; ended == 0) ended = time(Moment::completed);
  work = NoWork{};  // first, so that whoever sees the event complete finds its buffers let go
  complete(CL_COMPLETE);
}

void Command::end(cl_ulong started, cl_ulong ended, cl_ulong completed) noexcept {
  advance(CL_RUNNING);
  // The device's clock is only nearly in step with the host's.
  const cl_ulong lag = time(Moment::submitted) - std::min(time(Moment::submitted), started);
  std::ranges::copy(std::array{started + lag, ended + lag, completed + lag},
                    times_.begin() + static_cast<size_t>(Moment::started));
  work = NoWork{};
  complete(CL_COMPLETE);
}

void Command::fail(const char* cause) noexcept {
  work = NoWork{};
  queue_->fault_.store(cause);
  complete(CL_OUT_OF_RESOURCES);
}

void Command::wait() {
  if (enqueuer_ == this_thread_number()) enqueuer_waits_.store(true, std::memory_order_relaxed);
  Device& device = queue_->device();
  while (!finished()) {
    const Ref<Command> next = queue_->next_towards(*this);
    if (!device.assist(*next)) sleep();
  }
}

}  // namespace claro::runtime
