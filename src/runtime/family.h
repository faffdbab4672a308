#pragma once

// Turns the records that kernels append into a graph of child launches. The device decides where and when they run.

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/work.h"
#include "support/arch/cache_line.h"
#include "support/intrusive_list.h"
#include "support/pages.h"
#include "support/waiting.h"

namespace claro::runtime {

/// A launch by the host and its descendants. Any thread may use it. The family is complete when no child is ready or
/// running, so a child without events costs no lock and no allocation of its own, and leaves nothing behind.
class Family {
  struct RecordBatch;

 public:
  /// A launch whose parent has ended and whose events are complete.
  class Child {
   public:
    [[nodiscard]] const abi::ChildLaunch& launch() const;
    [[nodiscard]] NdRange range() const;
    [[nodiscard]] std::span<const std::byte> arguments() const;

   private:
    friend class Family;
    Child(RecordBatch* batch, const abi::Record* record) : batch_(batch), record_(record) {}

    RecordBatch* batch_;
    const abi::Record* record_;
  };
  /// The child that is best run next is the last.
  using Ready = std::vector<Child>;

  /// Does for the family what it cannot do itself where the host cannot address the device's memory.
  class Relay {
   public:
    virtual ~Relay() = default;
    virtual void leave_queue(uint64_t queue, uint32_t bytes) noexcept = 0;
    virtual void write(uint64_t address, std::span<const std::byte> bytes) noexcept = 0;
  };

  Family(const Launch& root, const Device& device, Relay* relay = nullptr);
  Family(const Family&) = delete;

  /// Enough for all that one launch can append.
  [[nodiscard]] size_t outbox_bytes() const { return sizeof(abi::Outbox) + outbox_capacity_; }
  /// Makes an empty outbox in `memory`.
  abi::Outbox& open_outbox(std::byte* memory) const;

  // What kernels share with the runtime. A device with a relay keeps copies, and brings them in step whenever it passes
  // from running kernels to calling the family, and back.
  [[nodiscard]] abi::FamilyHeader& header() { return header_; }
  [[nodiscard]] std::span<const abi::BlockLimits> block_limits() const { return blocks_; }
  [[nodiscard]] std::span<std::byte> event_slots() const { return {events_.data(), events_.size()}; }

  void begin(Child child) noexcept;
  // These two add to `ready` the children that may now run. `outbox` is null if the child had none or did not run.
  void end_root(const abi::Outbox& outbox, Ready& ready) noexcept { adopt(outbox, kNoEvent, 0, ready); }
  /// `number` is what `report` returned, if the root is observed.
  void end(Child child, const abi::Outbox* outbox, Ready& ready, uint64_t number = 0) noexcept;

  /// Tells the root's observer of a child that has run, between its `begin` and its `end`. The device gives the times
  /// and the `launch` part of `facts`. Returns the child's number.
  uint64_t report(Child child, abi::ChildFacts facts) noexcept;

  /// No more children should run, though each must still begin and end. `cause` is static text for the user.
  void abandon(const char* cause) noexcept;
  [[nodiscard]] bool is_abandoned() const { return abandoned_.load(std::memory_order_relaxed); }

  /// Call it when no child is ready or running. Tells of the refusals, and returns why the family failed, or null.
  const char* conclude() noexcept;

 private:
  using EventId = uint32_t;
  static constexpr EventId kNoEvent = 0;

  /// A command with a wait list. It waits for one event at a time, and is on the list of that event's waiters.
  struct Waiting {
    Child command;
    uint32_t events_passed = 0;
    bool doomed = false;
    Waiting* next_waiter = nullptr;
    ListLink<Waiting> link;
  };

  /// The records of one outbox, in one allocation with a Waiting for each that needs it.
  struct RecordBatch {
    std::atomic<uint32_t> open;  ///< commands that have not ended
    EventId scope;               ///< the nearest event that is not complete until they are
    uint64_t parent;             ///< the number of the launch that made them
  };

  void adopt(const abi::Outbox& outbox, EventId scope, uint64_t parent, Ready& ready) noexcept;
  void fail(const char* cause);
  void leave_queue(const abi::Record& command) const;
  void write_times(const abi::EventSlot& slot) const;
  /// Returns the batch's scope if that was its last command, which the caller must then `leave`.
  static EventId release(RecordBatch& batch);
  [[nodiscard]] abi::EventSlot& slot_of(EventId event) const;

  // These need the mutex.
  void apply(const abi::Record& record);
  void wake_waiters(Ready& ready);
  bool passes_events(Waiting& waiting);
  void resolve(Child command, bool doomed, Ready& ready);
  void leave(EventId scope);
  void finish(EventId event, int32_t status);
  void drop_reference(EventId event);

  abi::FamilyHeader header_{};
  const Launch& root_;
  const Nesting& nesting_;
  Relay* relay_;
  std::vector<abi::BlockLimits> blocks_;
  Pages events_;
  uint64_t outbox_capacity_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::atomic<const char*> fault_ = nullptr;
  std::atomic<uint64_t> reported_ = 0;

  alignas(arch::kCacheLineBytes) std::mutex mutex_;  ///< guards the runtime's part of every event, and these lists
  IntrusiveList<Waiting, &Waiting::link> asleep_, woken_;
};

}  // namespace claro::runtime
