#pragma once

// The memory and the hooks that a checked kernel's code and the CPU device share while it runs.

#include <array>
#include <cstdint>
#include <string_view>

#include "abi/checks.h"

namespace claro::abi {

/// Each has a stamp for each granule of an object in global memory.
enum class GlobalLog : uint8_t { writer, reader, updater };
constexpr unsigned kGlobalLogCount = 3;

constexpr uint8_t bit_of(GlobalLog log) { return 1U << static_cast<unsigned>(log); }

/// What an access within an object's bounds has yet to see to.
namespace concern {
constexpr uint32_t kIsGlobal = 1;
constexpr uint32_t kHasUnwritten = 2;
constexpr uint32_t kBadReads = 4, kBadWrites = 8;  ///< it is write-only or mapped, so the device must judge each
constexpr uint32_t kMayRace = 16;
}  // namespace concern

/// A log with granules below a stamp's size would outgrow its buffer. So it has room for one window of the buffer, and
/// each stamp says which window it is about.
constexpr bool has_windows(uint32_t granule) { return granule < sizeof(uint32_t); }
constexpr uint64_t kMostWindows = 8;
/// An access may take so many stamps at once, for which a window's log has room past its end.
constexpr uint64_t kMostStampsAtOnce = 16;

/// An object, and the addresses of what is kept about its first byte.
struct Watch {
  Extent extent;
  uint64_t concerns = 0;
  /// With windows, `logs` point to the start of the logs, and the object's offsets count from `window_bias`.
  uint64_t window_bias = 0, window_shift = 0;
  uint64_t written = 0;  ///< a byte for each of its own, which is 0 until that is written
  std::array<uint64_t, kGlobalLogCount> logs{};
};

/// How one launch lays out its stamps on global memory, whose fields are, from the highest:
///   the launch, the window, the group, the epoch, `several`, the work-item, the site.
/// Unless CheckTables::orders_groups, a work-item's place in the range stands for its group, and it has no other field.
/// All values fit 32 bits.
struct GlobalStamps {
  uint64_t base = 0;  ///< the launch's field, which is not 0
  uint64_t span = 1, group_step = 1, epoch_step = 1;
  uint64_t several = 0;      ///< is set in a stamp once a rival has done the same as its work-item
  uint64_t least_rival = 0;  ///< the lowest bit in which rivals' stamps differ
  /// The place in the range, in its field, is the sum of the bias and each global id times its step.
  std::array<uint64_t, 3> id_steps{};
  uint64_t id_bias = 0;
};

/// Follows the arguments in a checked launch's argument block. A Watch for each argument follows it.
struct CheckHeader {
  uint64_t zero;             ///< added to an address, it keeps the optimiser from knowing what was just stored there
  uint64_t group_state;      ///< the offset in local memory of a GroupState, which the logs follow
  uint64_t log_distance;     ///< the bytes from one log to the next
  uint64_t idle_watch;       ///< the address of a Watch without concerns
  uint64_t variables_watch;  ///< and that of the program-scope variables'
  GlobalStamps stamps;
};

inline uint32_t check_header_offset(const KernelInfo& kernel) { return round_up(kernel.argument_bytes, uint32_t{8}); }
inline uint32_t watch_offset(const KernelInfo& kernel, size_t argument) {
  return check_header_offset(kernel) + sizeof(CheckHeader) + argument * sizeof(Watch);
}

/// Who touched a granule of local memory, and when: 32 bits, which are 0 for nobody. An epoch lasts from one barrier to
/// the next.
namespace stamp {
constexpr unsigned kItemShift = 12, kEpochShift = 24;
constexpr uint32_t kSites = 1U << kItemShift, kItems = 1U << (kEpochShift - kItemShift);
constexpr uint32_t kEpochStep = 1U << kEpochShift;  ///< no group is ever in epoch 0
}  // namespace stamp

/// Where an unwritten value comes from: 1 more than the site that read or declared it, or 0 for any other value.
namespace origin {
constexpr uint32_t kIsData = 1U << 30;       ///< is added if it cannot be a struct's padding
constexpr uint32_t kUntouched = UINT32_MAX;  ///< in a log, for what the group has not written
}  // namespace origin

/// Each has a stamp for each granule of local memory, and the last an origin. Two readers are enough to show that one
/// of them is not the writer.
enum class Log : uint8_t { writer, reader, second_reader, updater, second_updater, origins };
constexpr unsigned kLogCount = 6;

/// Work-items are numbered along x first, within their group or box.
struct GroupState {
  uint32_t epoch;                    ///< shifted as in a stamp
  uint32_t global_stamp, item_step;  ///< a work-item adds its number times the step, and its site
  alignas(kMaxAlignment) std::array<uint32_t, stamp::kItems> arrivals;  ///< the region that each waits for, or 0
};

/// What checked code imports. WHO is `uint64_t origin, uint32_t item`: the global id at which the group or box starts
/// along x, and the work-item's number.
namespace hook {
/// const Watch* (uint64_t address)
constexpr std::string_view kFindWatch = "__claro_find_watch";
/// void (uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, WHO). For an array's site the offset is the
/// index; for an image's it is x and y, and `bytes` is z.
constexpr std::string_view kBadAccess = "__claro_bad_access";
/// Is added to that site if the access is in bounds, and may be wrong in another way.
constexpr uint32_t kInBounds = 1U << 31;
/// void (uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, WHO). The stamp may be 0, for no race.
constexpr std::string_view kLocalRace = "__claro_local_race", kGlobalRace = "__claro_global_race";
/// void (uint32_t site, uint32_t object, int64_t offset, WHO), which is no fault yet.
constexpr std::string_view kUnwrittenRead = "__claro_unwritten_read";
/// void (uint32_t site, uint32_t origin, WHO)
constexpr std::string_view kUnwrittenUse = "__claro_unwritten_use";
/// uint64_t (uint32_t site, uint64_t to, uint64_t from, uint64_t count, uint64_t stride, uint64_t event, WHO): gives
/// the copy's event.
constexpr std::string_view kAsyncCopy = "__claro_async_copy";
/// void (uint32_t site, uint64_t event, WHO)
constexpr std::string_view kWait = "__claro_wait";
/// void (void* local_memory, uint32_t region, uint64_t origin): once for a group whose work-items cooperate.
/// It gets the memory so that the optimiser knows that the GroupState changes.
constexpr std::string_view kEnterRegion = "__claro_enter_region";
}  // namespace hook

}  // namespace claro::abi
