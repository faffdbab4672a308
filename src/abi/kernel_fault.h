#pragma once

// What `claro run --check` finds in a kernel, as the driver hands it to the layer.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/encoding.h"

namespace claro::abi {

enum class Act : uint8_t {
  read,
  write,
  atomic_read,
  atomic_write,
  atomic_update,
  barrier,
  finish,
  declare,
  branch,
  address,  ///< computes one for an access
  copy,     ///< starts an asynchronous one
  wait,
  print,
};

constexpr bool reads(Act act) { return act == Act::read || act == Act::atomic_read || act == Act::atomic_update; }
constexpr bool writes(Act act) { return act == Act::write || act == Act::atomic_write || act == Act::atomic_update; }

struct SourceLine {
  std::string file;
  uint32_t number = 0;  ///< 0 if it is not known
  std::string text;     ///< empty if the program came as a binary that was built without checks

  bool operator==(const SourceLine&) const = default;
  static auto fields(auto& self) { return std::tie(self.file, self.number, self.text); }
};

struct SourceCall {
  std::string function;
  SourceLine line;  ///< that calls it

  static auto fields(auto& self) { return std::tie(self.function, self.line); }
};

/// An argument or a variable.
struct MemoryObject {
  enum class Kind : uint8_t { unknown, buffer, sub_buffer, svm, image, constant, program_scope, local, private_memory };

  Kind kind = Kind::unknown;
  std::string name;  ///< may be empty

  static auto fields(auto& self) { return std::tie(self.kind, self.name); }
};

/// What one work-item did.
struct ItemAction {
  Act act = Act::read;
  SourceLine line;
  std::array<uint64_t, 3> item{}, group{};  ///< as get_global_id and get_group_id give them
  bool is_item_known = true;
  std::vector<SourceCall> calls;  ///< that lead from the kernel to the line, innermost first

  static auto fields(auto& self) {
    return std::tie(self.act, self.line, self.item, self.group, self.is_item_known, self.calls);
  }
};

struct KernelFault {
  enum class Kind : uint8_t {
    outside_object,
    outside_array,  ///< of an array that is a row or a member of the object
    wild_pointer,   ///< `offset` is the address
    huge_index,     ///< its offset wraps round into the object
    null_pointer,
    read_only,
    outside_image,
    divergence,  ///< `index` of the group's `size` work-items reached the barrier
    local_race,
    global_race,
    // The action uses the value, and `other` read or declared it.
    unwritten_local,
    unwritten_global,  ///< commands have written nothing outside `range`
    unwritten_private,
    write_only,
    mapped,  ///< `range` is
    misaligned,
    copy_divergence,  ///< as `divergence`, or without an `index` if `other` gave other arguments
    unknown_event,
    unwaited_copy,
    printf_overflow,  ///< the launch printed `offset` bytes, and `bytes` are safe
  };

  Kind kind = Kind::outside_object;
  std::string kernel;
  uint32_t dimensions = 1;
  ItemAction action;
  std::optional<ItemAction> other;  ///< of a race, the earlier access; of a barrier, a work-item that is not there
  MemoryObject object;
  int64_t index = 0, offset = 0;  ///< in elements and in bytes
  uint64_t size = 0, bytes = 0;   ///< the object's, likewise; 0 for a race
  uint64_t access_bytes = 0, alignment = 1;
  std::array<int64_t, 2> range{};                ///< from one of the object's bytes to before another
  uint64_t buffer = 0;                           ///< the cl_mem that owns the object's bytes, if any
  std::array<int32_t, 3> pixel{}, image_size{};  ///< an image has `size` axes

  /// The kernel and the lines with their calls, in whichever order they were reached.
  [[nodiscard]] Bytes identity() const {
    const Bytes own = encode(action.line, action.calls), others = other ? encode(other->line, other->calls) : Bytes();
    return encode(kernel, std::min(own, others), std::max(own, others));
  }
  static auto fields(auto& self) {
    return std::tie(self.kind, self.kernel, self.dimensions, self.action, self.other, self.object, self.index,
                    self.offset, self.size, self.bytes, self.access_bytes, self.alignment, self.range, self.buffer,
                    self.pixel, self.image_size);
  }
};

struct FaultReport {
  KernelFault fault;
  std::string rule, what, fix;
  uint64_t count = 1;

  /// The same for reports that are to be shown as one.
  [[nodiscard]] Bytes identity() const { return fault.identity() + rule; }
  static auto fields(auto& self) { return std::tie(self.fault, self.rule, self.what, self.fix, self.count); }
};

/// Gets an encoded FaultReport, on any thread, before the launch's event is complete. `claro run` brings the layer and
/// the driver of one release together for this.
using FaultListener = void (*)(const char* bytes, size_t size) noexcept;

/// The extension function that sets the listener.
inline constexpr const char* kListenToFaultsFunction = "clListenToFaultsCLARO";
using ListenToFaultsFunction = void (*)(FaultListener) noexcept;

/// The extension function that names the kernel which the calling thread runs, or gives null. A signal handler may
/// call it.
inline constexpr const char* kRunningKernelFunction = "clGetRunningKernelCLARO";
using RunningKernelFunction = const char* (*)() noexcept;

}  // namespace claro::abi
