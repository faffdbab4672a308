#include "runtime/family.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/event.h"
#include "runtime/module.h"

namespace claro::runtime {
namespace {

using abi::for_each_record;
using abi::Record;

std::span<const uint64_t> wait_list_of(const Record& record) {
  return {reinterpret_cast<const uint64_t*>(&record + 1), record.wait_count};
}

int32_t status_of(abi::EventSlot& slot) { return std::atomic_ref(slot.status).load(std::memory_order_relaxed); }

}  // namespace

const abi::ChildLaunch& Family::Child::launch() const {
  return *reinterpret_cast<const abi::ChildLaunch*>(wait_list_of(*record_).data() + record_->wait_count);
}

NdRange Family::Child::range() const {
  const abi::ChildLaunch& child = launch();
  return {child.dimensions, child.offset, child.size, {child.group_size[0], child.group_size[1], child.group_size[2]}};
}

std::span<const std::byte> Family::Child::arguments() const {
  return {reinterpret_cast<const std::byte*>(&launch() + 1),
          reinterpret_cast<const std::byte*>(record_) + record_->bytes};
}

Family::Family(const Launch& root, const Device& device, Relay* relay)
    : root_(root),
      nesting_(*root.nesting),
      relay_(relay),
      events_(sizeof(abi::EventSlot) * 2 * DeviceQueue::kMaxEvents) {
  for (const auto& queue : nesting_.queues) outbox_capacity_ += queue ? queue->capacity() : 0;
  // Beyond the commands, there is room for a status and a capture for each event.
  outbox_capacity_ =
      std::min(outbox_capacity_, DeviceQueue::most_pending(device)) + sizeof(Record) * 2 * DeviceQueue::kMaxEvents;
  for (const abi::KernelInfo& block : root.module->blocks()) {
    const DeviceKernel& kernel = root.module->block_kernel(blocks_.size());
    const uint32_t group_size = kernel.max_group_size();
    blocks_.push_back({block.local_bytes, group_size, std::min(device.description().group_size_multiple, group_size),
                       block.uniform_groups_only, kernel.sub_group_size()});
  }
  header_ = {.default_queue = nesting_.queues.front() ? nesting_.queues.front()->address() : 0,
             .blocks = reinterpret_cast<uint64_t>(blocks_.data()),
             .events = reinterpret_cast<uint64_t>(events_.data()),
             .local_bytes = device.limits().local_bytes,
             .max_events = DeviceQueue::kMaxEvents};
}

abi::Outbox& Family::open_outbox(std::byte* memory) const {
  return *new (memory)
      abi::Outbox{0, outbox_capacity_, reinterpret_cast<uint64_t>(&header_), reinterpret_cast<uint64_t>(memory)};
}

abi::EventSlot& Family::slot_of(EventId event) const {
  return reinterpret_cast<abi::EventSlot*>(events_.data())[event - 1];
}

void Family::fail(const char* cause) {
  const char* none = nullptr;
  fault_.compare_exchange_strong(none, cause);
}

void Family::leave_queue(const Record& command) const {
  if (relay_) return relay_->leave_queue(command.operand, command.bytes);
  auto& queue = *reinterpret_cast<abi::QueueHeader*>(command.operand);
  std::atomic_ref(queue.pending).fetch_sub(command.bytes, std::memory_order_relaxed);
}

void Family::write_times(const abi::EventSlot& slot) const {
  if (!slot.capture) return;
  const std::array times{slot.run_nanoseconds, slot.total_nanoseconds};
  if (relay_) return relay_->write(slot.capture, std::as_bytes(std::span(times)));
  std::memcpy(reinterpret_cast<void*>(slot.capture), times.data(), sizeof times);
}

void Family::abandon(const char* cause) noexcept {
  fail(cause);
  abandoned_ = true;
}

void Family::begin(Child child) noexcept {
  leave_queue(*child.record_);
  if (child.record_->event == kNoEvent) return;
  const std::scoped_lock lock(mutex_);
  abi::EventSlot& slot = slot_of(child.record_->event);
  slot.parent = child.batch_->scope;
  slot.open = 1;
  slot.outcome = CL_COMPLETE;
  slot.total_nanoseconds = timestamp();  // the start, until the event is complete
  if (slot.parent != kNoEvent) ++slot_of(slot.parent).open;
}

uint64_t Family::report(Child child, abi::ChildFacts facts) noexcept {
  const abi::ChildLaunch& launch = child.launch();
  facts.kernel = root_.module->blocks()[launch.block].name.c_str();
  facts.number = reported_.fetch_add(1, std::memory_order_relaxed) + 1;
  facts.parent = child.batch_->parent;
  facts.dimensions = launch.dimensions;
  std::ranges::copy(launch.size, facts.global_size);
  root_.observed->child_ended(root_.observed, &facts);
  return facts.number;
}

void Family::end(Child child, const abi::Outbox* outbox, Ready& ready, uint64_t number) noexcept {
  const EventId own = child.record_->event;
  if (own != kNoEvent) slot_of(own).run_nanoseconds = timestamp() - slot_of(own).total_nanoseconds;
  if (outbox) adopt(*outbox, own != kNoEvent ? own : child.batch_->scope, number, ready);
  const EventId vacated = release(*child.batch_);
  if (own == kNoEvent && vacated == kNoEvent) return;
  const std::scoped_lock lock(mutex_);
  leave(own);
  leave(vacated);
  wake_waiters(ready);
}

Family::EventId Family::release(RecordBatch& batch) {
  if (batch.open.fetch_sub(1, std::memory_order_acq_rel) > 1) return kNoEvent;
  const EventId scope = batch.scope;
  ::operator delete(&batch);
  return scope;
}

void Family::adopt(const abi::Outbox& outbox, EventId scope, uint64_t parent, Ready& ready) noexcept {
  const std::span appended(reinterpret_cast<const std::byte*>(&outbox + 1), std::min(outbox.used, outbox.capacity));
  if (appended.empty()) return;
  uint32_t commands = 0, waiters = 0, records = 0;
  for_each_record(appended, [&](const Record& record) {
    ++records;
    commands += record.is_command();
    waiters += record.wait_count > 0;
  });

  std::byte* memory = nullptr;
  try {
    if (ready.capacity() < ready.size() + commands) ready.reserve(2 * ready.size() + commands);
    if (commands > 0)
      memory =
          static_cast<std::byte*>(::operator new(sizeof(RecordBatch) + appended.size() + waiters * sizeof(Waiting)));
  } catch (const std::bad_alloc&) {
    for_each_record(appended, [&](const Record& record) {
      if (record.is_command()) leave_queue(record);
    });
    return abandon("there was not enough memory for the children that a kernel enqueued");
  }

  std::unique_lock lock(mutex_, std::defer_lock);
  if (scope != kNoEvent || waiters > 0 || records > commands) lock.lock();
  if (records > commands) for_each_record(appended, [&](const Record& record) { apply(record); });
  if (memory) {
    auto* batch = new (memory) RecordBatch{commands, scope, parent};
    if (scope != kNoEvent) ++slot_of(scope).open;
    const std::span copy(memory + sizeof(RecordBatch), appended.size());
    std::ranges::copy(appended, copy.begin());
    auto* next_waiting = reinterpret_cast<Waiting*>(copy.data() + copy.size());
    const ptrdiff_t older = std::ssize(ready);
    for_each_record(copy, [&](const Record& record) {
      if (record.wait_count > 0)
        woken_.push_back(*new (next_waiting++) Waiting{{batch, &record}});
      else if (record.is_command())
        ready.push_back({batch, &record});
    });
    std::reverse(ready.begin() + older, ready.end());
  }
  if (lock) wake_waiters(ready);
}

void Family::apply(const Record& record) {
  if (record.kind == Record::Kind::status) {
    finish(record.event, static_cast<int32_t>(record.operand));
  } else if (record.kind == Record::Kind::capture) {
    abi::EventSlot& slot = slot_of(record.event);
    slot.capture = record.operand;
    if (status_of(slot) <= CL_COMPLETE) write_times(slot);
    drop_reference(record.event);
  }
}

void Family::wake_waiters(Ready& ready) {
  while (Waiting* waiting = woken_.pop_front())
    if (passes_events(*waiting)) resolve(waiting->command, waiting->doomed, ready);
}

bool Family::passes_events(Waiting& waiting) {
  for (const EventId event : wait_list_of(*waiting.command.record_).subspan(waiting.events_passed)) {
    abi::EventSlot& slot = slot_of(event);
    const int32_t status = status_of(slot);
    if (status > CL_COMPLETE) {
      waiting.next_waiter =
          reinterpret_cast<Waiting*>(std::exchange(slot.waiters, reinterpret_cast<uint64_t>(&waiting)));
      asleep_.push_back(waiting);
      return false;
    }
    waiting.doomed |= status < CL_COMPLETE;
    ++waiting.events_passed;
    drop_reference(event);
  }
  return true;
}

void Family::resolve(Child command, bool doomed, Ready& ready) {
  const Record& record = *command.record_;
  if (!doomed && record.kind == Record::Kind::launch) {
    try {
      return ready.push_back(command);
    } catch (const std::bad_alloc&) {
      abandon("there was not enough memory for the children that a kernel enqueued");
      doomed = true;
    }
  }
  const int32_t status = doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
  if (doomed) {
    fail("a command that a kernel enqueued waited for an event whose status is an error");
    if (command.batch_->scope != kNoEvent) slot_of(command.batch_->scope).outcome = status;
  }
  leave_queue(record);
  if (record.event != kNoEvent) finish(record.event, status);
  leave(release(*command.batch_));
}

void Family::leave(EventId scope) {
  while (scope != kNoEvent && --slot_of(scope).open == 0) {
    abi::EventSlot& slot = slot_of(scope);
    const EventId parent = slot.parent;
    if (parent != kNoEvent && slot.outcome != CL_COMPLETE) slot_of(parent).outcome = slot.outcome;
    slot.total_nanoseconds = timestamp() - slot.total_nanoseconds;
    finish(std::exchange(scope, parent), slot.outcome);
  }
}

void Family::finish(EventId event, int32_t status) {
  abi::EventSlot& slot = slot_of(event);
  write_times(slot);
  std::atomic_ref(slot.status).store(status, std::memory_order_release);
  for (auto* waiting = reinterpret_cast<Waiting*>(std::exchange(slot.waiters, 0)); waiting;
       waiting = waiting->next_waiter) {
    asleep_.remove(*waiting);
    woken_.push_back(*waiting);
  }
  drop_reference(event);
}

void Family::drop_reference(EventId event) {
  if (std::atomic_ref(slot_of(event).references).fetch_sub(1, std::memory_order_acq_rel) == 1)
    std::atomic_ref(header_.live_events).fetch_sub(1, std::memory_order_relaxed);
}

const char* Family::conclude() noexcept {
  // No kernel is left that could complete these events, so they fail, and with them all that waits.
  while (const Waiting* stuck = asleep_.front()) {
    fail(
        "a command that a kernel enqueued waits for an event that can never complete, such as a user event that no "
        "kernel sets");
    const EventId event = wait_list_of(*stuck->command.record_)[stuck->events_passed];
    ++slot_of(event).references;
    finish(event, CL_OUT_OF_RESOURCES);
    Ready none;
    wake_waiters(none);
  }
  for (uint32_t bits = header_.refusals; bits != 0; bits &= bits - 1)
    nesting_.on_refusal(static_cast<abi::Refusal>(std::countr_zero(bits)));
  return fault_;
}

}  // namespace claro::runtime
