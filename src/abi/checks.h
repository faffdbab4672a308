#pragma once

// What a checked kernel's code and the CPU device agree on.

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "abi/kernel_fault.h"
#include "abi/program_info.h"
#include "support/arithmetic.h"

namespace claro::abi {

/// Each includes the one before.
enum class Checks : uint8_t { none, memory, races };

/// As CLARO_CHECK was when this was first called.
Checks checks_in_force();

/// The bytes that a pointer may reach.
struct Extent {
  uint64_t start = 0, bytes = 0;
  uint64_t writable_bytes = 0;  ///< `bytes` or 0
  uint64_t object = 0;          ///< its number, if the device found it for a pointer
};

/// Objects are numbered: the arguments, then CheckTables::variables, and from here those that the device finds.
constexpr uint32_t kFirstFoundObject = 1U << 30, kNullObject = UINT32_MAX - 1, kUnknownObject = UINT32_MAX;

/// A kernel may be handed any memory of the host. This leaves out only what no process can map.
constexpr uint64_t kLowestAddress = uint64_t{1} << 16, kAddressBytes = (uint64_t{1} << 47) - kLowestAddress;
constexpr Extent kAnyMemory{kLowestAddress, kAddressBytes, kAddressBytes, kUnknownObject};

/// Follows the arguments in a checked launch's argument block. An Extent for each argument follows it.
struct CheckHeader {
  uint64_t zero;          ///< added to an address, it keeps the optimiser from knowing what was just stored there
  uint64_t group_state;   ///< the offset in local memory of a GroupState, which the logs follow
  uint64_t log_distance;  ///< the bytes from one log to the next
};

inline uint32_t check_header_offset(const KernelInfo& kernel) { return round_up(kernel.argument_bytes, uint32_t{8}); }
inline uint32_t extent_offset(const KernelInfo& kernel, size_t argument) {
  return check_header_offset(kernel) + sizeof(CheckHeader) + argument * sizeof(Extent);
}

/// Who touched a granule of local memory, and when: 32 bits, which are 0 for nobody. An epoch lasts from one barrier to
/// the next.
namespace stamp {
constexpr unsigned kItemShift = 12, kEpochShift = 24;
constexpr uint32_t kSites = 1U << kItemShift, kItems = 1U << (kEpochShift - kItemShift);
constexpr uint32_t kLongAgo = 1U << kEpochShift;  ///< no group is ever in this epoch
}  // namespace stamp

/// Each has a stamp for each granule. Two readers are enough to show that one of them is not the writer.
enum class Log : uint8_t { writer, reader, second_reader, updater, second_updater };
constexpr unsigned kLogCount = 5;

/// Work-items are numbered along x first, within their group or box.
struct GroupState {
  uint32_t epoch;                                                       ///< shifted as in a stamp
  alignas(kMaxAlignment) std::array<uint32_t, stamp::kItems> arrivals;  ///< the region that each waits for, or 0
};

/// A place in the code at which something is checked.
struct CheckSite {
  uint32_t line = 0;  ///< in CheckTables::lines
  Act act = Act::read;
  uint64_t bytes = 0;  ///< of the access; 0 if they vary
  uint64_t element_bytes = 1;
  uint64_t array_length = 0;  ///< if not 0, the site checks an index into an array within the object
  uint8_t image_axes = 0;     ///< if not 0, it checks an image's coordinates
  /// An access before an atomic write that releases may be ordered with one after an atomic read.
  bool precedes_atomic = false, follows_atomic = false;
  bool fences_local = true, fences_global = true;  ///< of a barrier

  static auto fields(auto& self) {
    return std::tie(self.line, self.act, self.bytes, self.element_bytes, self.array_length, self.image_axes,
                    self.precedes_atomic, self.follows_atomic, self.fences_local, self.fences_global);
  }
};

struct CheckTables {
  std::vector<SourceLine> lines;
  std::vector<CheckSite> sites;
  std::vector<MemoryObject> variables;
  std::vector<uint32_t> stamped_sites;  ///< by the numbers in stamps
  std::vector<uint32_t> barriers;       ///< the site that ends in each region but the first
  /// The bytes that one record of accesses stands for; 0 if that memory is not watched.
  uint32_t local_granule = 0, global_granule = 0;
  bool notes_arrivals = false;
  bool has_sub_group_barriers = false;  ///< so accesses within a sub-group do not count as races
  uint32_t sub_group_size = 1;

  static auto fields(auto& self) {
    return std::tie(self.lines, self.sites, self.variables, self.stamped_sites, self.barriers, self.local_granule,
                    self.global_granule, self.notes_arrivals, self.has_sub_group_barriers, self.sub_group_size);
  }
};

/// What checked code imports. WHO is `uint64_t origin, uint32_t item`: the global id at which the group or box starts
/// along x, and the work-item's number.
namespace hook {
/// const Extent* (uint64_t address)
constexpr std::string_view kFindExtent = "__claro_find_extent";
/// void (uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, WHO). For an array's site the offset is the
/// index; for an image's it is x and y, and `bytes` is z.
constexpr std::string_view kBadAccess = "__claro_bad_access";
/// void (uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, WHO). The stamp is 0 if nothing was written.
constexpr std::string_view kLocalHazard = "__claro_local_hazard";
/// void (uint32_t site, uint32_t object, int64_t offset, uint64_t address, uint64_t bytes, uint32_t digest, WHO)
constexpr std::string_view kGlobalAccess = "__claro_global_access";
/// void (void* local_memory, uint32_t region, uint64_t origin): once for a group whose work-items cooperate.
/// It gets the memory so that the optimiser knows that the epoch there changes.
constexpr std::string_view kEnterRegion = "__claro_enter_region";
}  // namespace hook

}  // namespace claro::abi
