#pragma once

// The memory through which kernels launch kernels. src/builtins/device_queue.h has the same layouts in OpenCL C.
//
// A launch by the host and all its descendants are a family. Each running launch has an outbox, to which its
// work-items append records, and the runtime reads those when the launch has ended.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace claro::abi {

/// What a queue_t points to. A queue only counts the bytes of its records.
struct QueueHeader {
  uint64_t pending, capacity;
};

/// A clk_event_t is its slot's index plus one. Kernels take a slot that has no references, and clear it.
struct EventSlot {
  uint32_t references;
  int32_t status;
  uint64_t marks;  ///< the kernels' own
  uint64_t run_nanoseconds, total_nanoseconds;
  // The rest is the runtime's own.
  uint64_t waiters, capture;
  uint32_t parent;  ///< the event of the nearest ancestor that has one
  uint32_t open;    ///< what must yet end before the event is complete
  int32_t outcome;
};

struct BlockLimits {
  uint64_t local_bytes;  ///< that its variables take
  uint32_t group_size, group_size_multiple, uniform_groups_only, sub_group_size;
};

/// Why a built-in returned an error to its kernel.
enum class Refusal : uint8_t {
  no_queue,
  queue_full,
  bad_range,
  bad_wait_list,
  bad_local_size,
  no_local_memory,
  no_events,
};

struct FamilyHeader {
  uint64_t default_queue;  ///< the address of a QueueHeader, or 0
  uint64_t blocks;         ///< the address of a BlockLimits for each of ProgramInfo::blocks
  uint64_t events;         ///< the address of twice `max_events` slots, zero at first
  uint64_t local_bytes;    ///< the most that a work-group may have
  uint32_t max_events;
  uint32_t refusals;  ///< a bit for each Refusal that has occurred
  alignas(64) uint32_t live_events;
  uint32_t event_cursor;
  uint32_t slots_in_play;  ///< no later slot has been touched
};

/// Records follow it, up to the smaller of `used` and `capacity`.
struct Outbox {
  uint64_t used, capacity;
  uint64_t family;    ///< the address of the FamilyHeader
  uint64_t receiver;  ///< the address of the outbox that takes the records: this one, or one that launches share
  uint64_t sender;    ///< marks this launch's records there
};

/// `wait_count` events of 64 bits follow it. A record holds a reference to each event that it names.
struct Record {
  enum class Kind : uint16_t {
    launch,   ///< on that queue; then come a ChildLaunch, the argument block and each `local` argument's size
    marker,   ///< the operand is the queue
    status,   ///< sets a user event's status to the operand
    capture,  ///< the operand is the address for the event's two times
  };

  uint32_t bytes;  ///< with all that follows; a multiple of 8
  Kind kind;
  uint16_t sender;
  uint32_t event;  ///< 0 for none
  uint32_t wait_count;
  uint64_t operand;

  [[nodiscard]] bool is_command() const { return kind == Kind::launch || kind == Kind::marker; }
};

void for_each_record(std::span<const std::byte> records, const auto& visit) {
  while (!records.empty()) {
    const auto& record = *reinterpret_cast<const Record*>(records.data());
    records = records.subspan(record.bytes);
    visit(record);
  }
}

/// Unused dimensions have size 1 and offset 0. A group size of zeros leaves the choice to the device.
struct ChildLaunch {
  std::array<uint64_t, 3> offset, size;
  std::array<uint32_t, 3> group_size;
  uint32_t dimensions, block, local_bytes;
};

}  // namespace claro::abi
