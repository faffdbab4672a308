#pragma once

// What the compiler tells the CPU device of a checked kernel. check_layout.h has what the running code relies on.

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "abi/kernel_fault.h"
#include "abi/program_info.h"
#include "support/arithmetic.h"

namespace claro::abi {

enum class Checks : uint8_t { none, all };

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

constexpr uint32_t kNoCall = UINT32_MAX;

/// A call of the source.
struct CheckCall {
  std::string function;
  uint32_t line = 0;         ///< in CheckTables::lines
  uint32_t outer = kNoCall;  ///< the call of the function that has this one

  static auto fields(auto& self) { return std::tie(self.function, self.line, self.outer); }
};

/// A place in the code at which something is checked.
struct CheckSite {
  uint32_t line = 0;        ///< in CheckTables::lines
  uint32_t call = kNoCall;  ///< in CheckTables::calls
  Act act = Act::read;
  uint64_t bytes = 0;  ///< of the access; 0 if they vary
  uint64_t element_bytes = 1, alignment = 1;
  uint64_t array_length = 0;         ///< if not 0, the site checks an index into an array within the object
  uint8_t image_axes = 0;            ///< if not 0, it checks an image's coordinates
  uint32_t object = kUnknownObject;  ///< that it declares
  /// An access before an atomic write that releases may be ordered with one after an atomic read.
  bool precedes_atomic = false, follows_atomic = false;
  bool fences_local = true, fences_global = true;  ///< of a barrier

  static auto fields(auto& self) {
    return std::tie(self.line, self.call, self.act, self.bytes, self.element_bytes, self.alignment, self.array_length,
                    self.image_axes, self.object, self.precedes_atomic, self.follows_atomic, self.fences_local,
                    self.fences_global);
  }
};

/// One step of a formula in postfix order, whose values have 32 bits.
struct FormulaStep {
  enum class Kind : uint8_t {
    add,
    subtract,
    multiply,
    constant,
    argument,  ///< `value` is its offset in the argument block
    // `value` is the dimension.
    global_size,
    global_offset,
    group_count,
    local_size,
    origin,  ///< the global id of the group's first work-item
    group_id,
    local_id,
  };

  Kind kind = Kind::constant;
  uint32_t value = 0;

  static auto fields(auto& self) { return std::tie(self.kind, self.value); }
};

/// Where an access lies in its buffer. The offset is linear in the work-item's ids.
struct AccessPlace {
  std::vector<FormulaStep> offset;
  uint32_t bytes = 0;

  static auto fields(auto& self) { return std::tie(self.offset, self.bytes); }
};

/// What it takes to find a kernel's races on one object in global memory.
struct RaceNeeds {
  uint32_t granule = 0;             ///< the bytes that one stamp stands for
  uint8_t logs = 0;                 ///< a bit for each GlobalLog; none if nothing can race
  std::vector<AccessPlace> places;  ///< of all its accesses, or else empty

  static auto fields(auto& self) { return std::tie(self.granule, self.logs, self.places); }
};

struct CheckTables {
  std::vector<SourceLine> lines;
  std::vector<CheckCall> calls;
  std::vector<CheckSite> sites;
  std::vector<MemoryObject> variables;
  std::vector<uint32_t> local_sites, global_sites;  ///< by the numbers in stamps
  std::vector<uint32_t> barriers;                   ///< the site that ends in each region but the first
  std::vector<RaceNeeds> arguments;
  RaceNeeds other_memory;
  uint32_t local_granule = 0;  ///< the bytes that one stamp stands for; 0 if local memory is not watched
  std::optional<uint32_t> printf_site;
  bool notes_arrivals = false;
  bool sees_all_global_writes = true;
  bool has_global_barriers = false;
  bool has_sub_group_barriers = false;  ///< so accesses within a sub-group do not count as races
  uint32_t sub_group_size = 1;

  /// Otherwise a group means nothing to global memory.
  [[nodiscard]] bool orders_groups() const { return has_global_barriers || has_sub_group_barriers; }
  static auto fields(auto& self) {
    return std::tie(self.lines, self.calls, self.sites, self.variables, self.local_sites, self.global_sites,
                    self.barriers, self.arguments, self.other_memory, self.local_granule, self.printf_site,
                    self.notes_arrivals, self.sees_all_global_writes, self.has_global_barriers,
                    self.has_sub_group_barriers, self.sub_group_size);
  }
};

}  // namespace claro::abi
