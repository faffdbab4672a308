#include "devices/cuda/stream.h"

#include "devices/cuda/backoff.h"
#include "devices/cuda/code.h"
#include "devices/cuda/fault_of.h"
#include "devices/cuda/streams.h"
#include "runtime/queue.h"
#include "runtime/variants.h"
#include "support/text.h"
#include "support/threads.h"

namespace claro::cuda {
namespace {

using namespace std::chrono_literals;
using runtime::Command;

/// A mark costs half a launch, so a command gets one only if its event is held, and else this often.
constexpr uint64_t kFlightsPerMark = 64;
/// While nothing waits, the stream's thread looks this often, so that submitting need not wake it.
constexpr auto kTick = 1ms;
constexpr int kIdleTicks = 50;
constexpr auto kOwnThreadSpin = 200us;
/// How long a waiter lets a callback hold it up. The callback may be its own caller, or want a lock that it holds.
constexpr auto kCallbackPatience = 20ms;

/// A replay that is left without a plan asks again when it is performed.
void plan_replay(Command& command) {
  if (auto* replay = std::get_if<runtime::Replay>(&command.work); replay && !replay->plan)
    replay->plan = static_cast<ReplayPlanner&>(*replay->recording->on_device).plan();
}

void bind(Command& command) {
  auto* launch = std::get_if<runtime::Launch>(&command.work);
  if (!launch) return;
  if (launch->series) launch->binding = launch->series->bind();
  if (!launch->observed) return;
  launch->observed->facts.registers = code_of(*launch).registers;
  launch->observed->facts.shared_bytes = Code::shared_bytes(launch->local_bytes);
}

/// Null unless it is a launch that is timed for its series.
const runtime::Launch* on_trial(const Command& command) {
  const auto* launch = std::get_if<runtime::Launch>(&command.work);
  return launch && launch->binding.is_timed ? launch : nullptr;
}

/// Without its event, nobody can ask for a command's times.
bool is_profiled(const Command& command) { return command.queue().profiles() && command.is_handed_out; }

bool is_timed(const Command& command) { return is_profiled(command) || on_trial(command); }

StreamHandle open_stream(Gpu& gpu) {
  const Gpu::Scope scope(gpu);
  return gpu.new_stream();
}

}  // namespace

Stream::Stream(DeviceParts& parts, Streams& siblings)
    : parts_(parts),
      siblings_(siblings),
      handle_(open_stream(parts.gpu)),
      performer_(parts, handle_),
      batch_(parts.gpu, handle_) {
  has_thread_ = start_thread("claro-gpu", [this] { serve(); });
}

void Stream::submit(Command& command, bool awaited) noexcept {
  if (is_forked_child()) return command.fail(parts_.gpu.loss());
  for (Command* next = &command; next; awaited = false) {
    bind(*next);
    bool blocks = true;
    fault_of([&] {  // performing it will fail in the same way
      plan_replay(*next);
      blocks = performer_.blocks(*next);
    });
    std::unique_lock lock(mutex_);
    const bool is_held = !blocks && may_hold(*next);
    if (!is_held) send_batch();
    if (blocks) {
      const bool is_for_waiter = awaited && !next->has_callbacks();
      const bool is_listed = !fault_of([&] { attended_.push_back({next, launched_}); });
      has_attended_ = !attended_.empty();
      if (is_listed) ++parts_.gpu.attended_commands;
      lock.unlock();
      if (!is_listed) return drop(*next);
      if (!is_for_waiter) wake_thread();
      return;
    }
    // Or the thread that waits for the newest command would have to wait for this one too.
    if (is_newest_awaited_ && ended_ < flights_.size() && !flights_.back().after) {
      send_batch();
      mark_newest();
    }
    {
      // One for all its calls, or the time between the marks of a short kernel would be mostly the host's.
      const Gpu::Scope scope(parts_.gpu);
      next = add_flight(perform(*next, is_held), awaited, lock);
    }
    if (next) next->mark_submitted();
  }
}

bool Stream::may_hold(const Command& command) {
  const auto* launch = std::get_if<runtime::Launch>(&command.work);
  // The others need marks of their own.
  return launch && !command.is_handed_out && !ends_each_command_ && batch_.continues_train(*launch) &&
         !on_trial(command);
}

void Stream::send_batch() noexcept {
  if (batch_.size() == 0) return;
  const bool is_full = batch_.is_full();
  const char* fault = fault_of([&] { batch_.send(performer_.bottleneck); });
  has_held_ = false;
  if (is_full && !fault) mark_newest();
  for (auto flight = flights_.rbegin(); flight != flights_.rend() && std::exchange(flight->is_held, false); ++flight)
    flight->fault = fault;
}

void Stream::mark_newest() noexcept {
  if (!fault_of([&] { flights_.back().after = parts_.gpu.mark(handle_); })) unmarked_ = 0;
}

void Stream::flush() noexcept {
  if (!has_held_) return;
  const std::scoped_lock lock(mutex_);
  send_batch();
}

void Stream::forget_queue() noexcept {
  const std::scoped_lock lock(mutex_);
  batch_.forget();
}

Stream::Flight Stream::perform(Command& command, bool is_held) noexcept {
  Flight flight{&command};
  flight.fault = fault_of([&] {
    plan_replay(command);
    performer_.get_ready(command, is_timed(command));
    if (is_held) {
      batch_.hold(std::get<runtime::Launch>(command.work));
      flight.is_held = has_held_ = true;
      return;
    }
    if (is_timed(command)) flight.before = parts_.gpu.mark(handle_, /*timed=*/true);
    const auto outcome = performer_.perform(command.work, command.context());
    flight.descendant_nanoseconds = outcome.descendant_nanoseconds;
    flight.has_run = outcome.has_run;
  });
  return flight;
}

Command* Stream::add_flight(Flight flight, bool awaited, std::unique_lock<SpinningMutex>& lock) noexcept {
  Command& command = *flight.command;
  if (!flight.is_held) send_batch();
  // Under the lock, because a mark vouches for every flight before it in the list.
  const bool timed = is_timed(command);
  if (!flight.fault && !flight.is_held && !flight.has_run && (timed || command.is_handed_out))
    flight.fault = fault_of([&] { flight.after = parts_.gpu.mark(handle_, timed); });
  if (ends_each_command_ && !flight.fault)
    flight.fault = fault_of([&] {
      const Gpu::Scope scope(parts_.gpu);
      parts_.gpu.await(handle_);
    });
  const bool has_failed = flight.fault;
  const bool has_ended = !has_failed && (flight.has_run || ends_each_command_);  // so a fault names one kernel
  if (fault_of([&] { flights_.push_back(std::move(flight)); })) {
    send_batch();
    lock.unlock();
    drop(command);
    return nullptr;
  }
  if (has_ended) {
    ended_ = flights_.size();
    performer_.bottleneck = Code::Bottleneck::host;
  }
  ++launched_;
  unmarked_ = has_ended || flights_.back().after ? 0 : unmarked_ + 1;
  if (batch_.is_full() || unmarked_ >= kFlightsPerMark) send_batch();
  if (unmarked_ >= kFlightsPerMark) mark_newest();
  if (flights_.back().after && launched_ - compared_at_ >= kFlightsPerMark) find_bottleneck();
  is_newest_awaited_ = awaited;
  if (has_failed || command.is_watched())
    watch();
  else if (is_parked_)
    wake_thread();
  batch_.start_pause();
  Command* next = has_failed ? nullptr : command.pipeline();
  lock.unlock();
  return next;
}

void Stream::find_bottleneck() {
  const uint64_t distance = launched_ - std::exchange(compared_at_, launched_);
  const Mark* earlier =
      flights_.size() - ended_ > distance ? &flights_.rbegin()[static_cast<ptrdiff_t>(distance)].after : nullptr;
  const Gpu::Scope scope(parts_.gpu);
  const bool is_behind = earlier && *earlier && cu.EventQuery(earlier->get()) == Result::not_ready;
  performer_.bottleneck = is_behind ? Code::Bottleneck::gpu : Code::Bottleneck::host;
}

bool Stream::work_until(const auto& done, bool is_alone) noexcept {
  Clock::time_point free_at = Clock::now();
  for (Backoff backoff; !done();) {
    if (is_alone) siblings_.step_all();
    if (step(Role::waiter)) continue;
    if (const Clock::time_point now = Clock::now(); now - free_at > kTick && !is_held_up()) {
      free_at = now;
    } else if (!is_alone && now - free_at > kCallbackPatience) {
      watch();
      return false;
    }
    backoff.pause();
  }
  return true;
}

bool Stream::is_held_up() {
  const std::scoped_lock lock(mutex_);
  return ended_ > 0 || (!attended_.empty() && !attending_);
}

void Stream::drop(Command& command) noexcept {
  parts_.gpu.clean_up([&] { cu.StreamSynchronize(handle_); });
  const uint64_t ahead = launched_;
  const auto is_next = [&] {
    const std::scoped_lock lock(mutex_);
    return launched_ - flights_.size() >= ahead && (!retiring_ || retiring_->finished());
  };
  work_until(is_next, /*is_alone=*/false);
  command.fail(kNoHostMemory);
}

void Stream::watch() noexcept {
  const uint64_t launched = launched_;
  for (uint64_t watched = watched_; watched < launched && !watched_.compare_exchange_weak(watched, launched););
  if (retired_ < launched) wake_thread();
}

void Stream::wake_thread() noexcept {
  ++wakeups_;
  futex_wake(wakeups_);
}

bool Stream::assist(Command& command) noexcept {
  if (is_forked_child()) return false;
  const bool is_alone = !has_thread_ || !BackgroundWork::is_allowed();
  if (command.status() == CL_QUEUED && !is_alone) return false;
  {
    const std::scoped_lock lock(mutex_);
    is_newest_awaited_ |= !flights_.empty() && flights_.back().command == &command;
  }
  return work_until([&] { return command.finished(); }, is_alone);
}

bool Stream::step(Role role) noexcept {
  const bool attended = attend(role);
  poll(role);
  return retire(role) || attended;
}

bool Stream::attend(Role role) noexcept {
  if (!has_attended_) return false;
  std::unique_lock lock(mutex_);
  if (attending_ || attended_.empty()) return false;
  const auto [command, flights_ahead] = attended_.front();
  // Callbacks are left to the stream's thread, which therefore must not be tied up while earlier commands end.
  if (role == Role::waiter ? command->has_callbacks() : retired_ < flights_ahead) return false;
  attended_.pop_front();
  has_attended_ = !attended_.empty();
  attending_ = command;
  const uint64_t sent = launched_ - batch_.size();
  lock.unlock();

  Flight flight = perform(*command, /*is_held=*/false);
  lock.lock();
  attending_ = nullptr;
  flight.has_run &= launched_ == sent && !is_timed(*command);
  Command* next = add_flight(std::move(flight), false, lock);
  if (has_attended_) wake_thread();
  if (next) {
    next->mark_submitted();
    submit(*next, false);
  }
  --parts_.gpu.attended_commands;
  return true;
}

void Stream::poll(Role role) noexcept {
  std::unique_lock lock(mutex_);
  if (has_held_ && (role == Role::waiter || batch_.has_train_ended())) send_batch();
  while (ended_ < flights_.size() - batch_.size()) {
    const auto marked = std::find_if(flights_.begin() + static_cast<ptrdiff_t>(ended_), flights_.end(),
                                     [](const Flight& flight) { return flight.after != nullptr; });
    const Gpu::Scope scope(parts_.gpu);
    const Result result = marked != flights_.end() ? cu.EventQuery(marked->after.get()) : cu.StreamQuery(handle_);
    if (result == Result::not_ready) return;
    if (result == Result::success) {
      ended_ = std::min<size_t>(marked - flights_.begin() + 1, flights_.size() - batch_.size());
      if (ended_ == flights_.size()) performer_.bottleneck = Code::Bottleneck::host;
      continue;
    }
    lock.unlock();
    const char* cause = siblings_.lose_gpu(result);
    lock.lock();
    send_batch();
    for (; ended_ < flights_.size(); ++ended_) flights_[ended_].fault = cause;
  }
}

bool Stream::retire(Role role) noexcept {
  for (bool progressed = false;; progressed = true) {
    std::unique_lock lock(mutex_);
    if (ended_ == 0 || (retiring_ && !retiring_->finished())) return progressed;
    // The waiting thread may hold a lock that a callback takes.
    if (role == Role::waiter && flights_.front().command->has_callbacks()) {
      if (watched_ <= retired_) watch();
      return progressed;
    }
    Flight flight = std::move(flights_.front());
    flights_.pop_front();
    --ended_;
    const runtime::Ref<Command> alive(flight.command);
    retiring_ = flight.command;
    lock.unlock();
    finish(flight);
    const std::scoped_lock again(mutex_);
    if (retiring_ == flight.command) retiring_ = nullptr;
    ++retired_;
  }
}

void Stream::finish(Flight& flight) noexcept {
  Command& command = *flight.command;
  if (const runtime::Launch* launch = on_trial(command)) {
    int64_t taken = 0;
    if (!flight.fault) fault_of([&] { taken = siblings_.clock.nanoseconds_between(flight.before, flight.after); });
    launch->series->report(launch->binding, static_cast<double>(taken), volume(launch->range.global));
  }
  if (ReplayPlan* plan = plan_of(command.work)) plan->report(flight.fault ? nullptr : &siblings_.clock);
  if (flight.fault) return command.fail(flight.fault);
  if (!is_profiled(command)) {
    command.begin();
    return command.end();
  }
  try {
    const cl_ulong taken = std::max<int64_t>(siblings_.clock.nanoseconds_between(flight.before, flight.after), 0);
    // The two clocks are only nearly in step, which must not upset the order of times.
    const cl_ulong earliest = std::max(last_end_, command.time(Command::Moment::submitted));
    const cl_ulong started =
        std::max(std::min(siblings_.clock.time_of(flight.before), runtime::timestamp() - taken), earliest);
    last_end_ = started + taken;
    command.end(started, last_end_ - std::min(flight.descendant_nanoseconds, taken), last_end_);
  } catch (const std::exception& error) {
    command.fail(lasting(error.what()));
  }
}

void Stream::add_unfinished_kernels(std::set<std::string>& kernels) {
  const auto add = [&](const Command* command) {
    if (!command) return;
    for (const runtime::Work& step : runtime::steps_of(command->work))
      if (const auto* launch = std::get_if<runtime::Launch>(&step))
        kernels.insert(cat('\'', code_of(*launch).kernel.name, launch->nesting ? "' or its children" : "'"));
  };
  const std::scoped_lock lock(mutex_);
  for (size_t i = ended_; i < flights_.size(); ++i) add(flights_[i].command);
  add(attending_);
}

void Stream::serve() noexcept {
  Backoff backoff(kOwnThreadSpin);
  uint64_t seen_launched = 0;
  for (int idle_ticks = 0;;) {
    const int32_t wakeups = wakeups_;
    bool progressed = false;
    // A thread that submits this fast holds the mutex most of the time, and asks for its backlog to be seen to.
    const bool is_flooded = launched_ - seen_launched >= kFlightsPerMark && retired_ >= watched_;
    if (has_attended_ || (retired_ < launched_ && !is_flooded)) {
      const BackgroundWork at_work;
      progressed = step(Role::own_thread);
    }
    if (parts_.gpu.releases.are_waiting() && retired_ == launched_) {
      const BackgroundWork at_work;
      parts_.gpu.releases.run_if_idle();
    }
    if (has_attended_ || retired_ < watched_) {
      if (progressed) backoff.restart();
      backoff.pause(wakeups_, wakeups);
      continue;
    }
    const bool is_idle = std::exchange(seen_launched, launched_.load()) == launched_ && retired_ == launched_;
    idle_ticks = is_idle ? idle_ticks + 1 : 0;
    is_parked_ = idle_ticks > kIdleTicks;
    const bool parks = is_parked_ && retired_ == launched_;
    futex_wait(wakeups_, wakeups, parks ? std::nullopt : std::optional<Clock::duration>(kTick));
    is_parked_ = false;
    backoff.restart();
  }
}

}  // namespace claro::cuda
