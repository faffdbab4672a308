#pragma once

// How the CPU device calls the code that the compiler makes for it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "abi/checks.h"
#include "abi/cpu_plan.h"
#include "abi/debug_tables.h"
#include "abi/program_info.h"
#include "support/encoding.h"

namespace claro::abi {

/// How work-items map to SIMD lanes.
enum class Lanes : uint8_t {
  rows,  ///< a vector holds neighbours along x
  flat,  ///< a vector holds consecutive flattened local ids; for groups with short rows
};

/// Only a chain of arithmetic gains from more than the usual, and only launches with whole rows get it.
constexpr uint32_t kMaxVectorWidth = 128, kUsualMaxWidth = 64;

/// A kernel that uses sub-groups has one in each vector. It may ask for half this size, or for twice it.
constexpr uint32_t kCpuSubGroupSize = 16;

/// When the kWarpSize work-items of a warp move in step, as one vector, in a kernel that does not rely on warps.
enum class Step : uint8_t {
  if_fenced,  ///< if they may pass data to each other in local memory, with a fence in place of a barrier
  if_shared,  ///< if they may pass data to each other at all without a barrier
  always,
};

/// The most bytes a buffer may have for a launch to do without `CpuVariant::large_buffers`.
constexpr uint64_t kSmallBufferBytes = (uint64_t{1} << 31) - (uint64_t{1} << 24);

/// What the code may assume of its launches. The default is the likeliest launch.
struct CpuVariant {
  Lanes lanes = Lanes::rows;
  /// A power of two. The compiler may choose any smaller one; 1 is scalar code.
  uint32_t max_width = kMaxVectorWidth;
  /// The last vector of a row (or, with flat lanes, of a group) may be partly empty. If false, the row's length and
  /// the global id at which it starts (or the group's size) are multiples of `CpuCode::width`.
  bool partial_vectors = false;
  uint8_t whole_up_to = 1;  ///< vectors of at most this width are never partly empty, even so
  /// The range is a single row, too short to write more than the caches hold. Such code is quicker to make.
  bool is_short_row = false;
  /// Some pointer argument is not the start of at most kSmallBufferBytes, so 32-bit offsets may not do.
  bool large_buffers = false;
  /// Two pointer arguments may reach the same bytes.
  bool overlapping_buffers = false;
  /// The kernel's dimension that trades places with x. Everything else in this file speaks of the range after that.
  uint8_t axis = 0;
  /// The code works out its group from the global id, so a vector may span groups. It needs a group size, no offset,
  /// ids that fit 31 bits, and work-items that do not cooperate or are alone in their groups.
  bool packs_groups = false;
  std::array<uint32_t, 3> group_size{};  ///< of every group; zeros if it is not known
  Checks checks = Checks::none;
  Step step = Step::if_fenced;
  CpuPlan plan;  ///< its axis is not read

  /// Then its vectors are whole warps, or `max_width` is 1.
  [[nodiscard]] bool keeps_step(const KernelInfo& kernel) const {
    return step == Step::always || kernel.relies_on_warps;
  }
  [[nodiscard]] bool runs_groups(const KernelInfo& kernel) const {
    return keeps_step(kernel) || (kernel.observes_groups && !packs_groups);
  }
  [[nodiscard]] uint32_t sub_group_size(const KernelInfo& kernel) const {
    if (kernel.required_sub_group_size != 0) return kernel.required_sub_group_size;
    return kernel.relies_on_warps || step != Step::if_fenced ? kWarpSize : kCpuSubGroupSize;
  }

  bool operator==(const CpuVariant&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.lanes, self.max_width, self.partial_vectors, self.whole_up_to, self.is_short_row,
                    self.large_buffers, self.overlapping_buffers, self.axis, self.packs_groups, self.group_size,
                    self.checks, self.step, self.plan);
  }
};

/// Dimension `axis` trades places with x.
template <class T>
constexpr std::array<T, 3> turned(std::array<T, 3> values, unsigned axis) {
  std::swap(values[0], values[axis]);
  return values;
}

/// How the kernel's accesses would like its range to be walked.
struct CpuTraversal {
  uint8_t best_axis = 0;  ///< the kernel's dimension along which neighbours use neighbouring addresses
  /// Where the next row uses the cache lines that this one did: the boxes to walk it in, at least one vector wide.
  /// Else the height is 0.
  uint32_t tile_width = 0, tile_height = 0;

  static auto fields(auto& self) { return std::tie(self.best_axis, self.tile_width, self.tile_height); }
};

/// What is the same for a whole launch. Unused dimensions have size 1 and offset 0.
struct CpuLaunch {
  std::array<uint64_t, 3> global_size, global_offset, group_count;
  std::array<uint32_t, 3> local_size;  ///< as enqueued
  uint32_t dimensions;
  uint64_t streams;            ///< 1 if the launch writes more than the caches hold, else 0
  const std::byte* arguments;  ///< the argument block, aligned to kMaxAlignment
  void* printf_buffer;         ///< null unless the kernel uses printf
  uint64_t program_variables;  ///< the address of the program's VariableBlock
  uint64_t local_bytes;
  void* outbox;        ///< an Outbox; null unless the kernel uses device-side enqueue
  uint32_t sum_bytes;  ///< of each of a thread's CpuSums; a multiple of kMaxAlignment, and 0 if it has none
};

/// `count` work-groups of one size that follow each other along x. If the kernel does not observe its groups, or
/// they are packed, these may be any boxes of work-items.
struct CpuTask {
  std::array<uint64_t, 3> group_id;  ///< of the first group
  std::array<uint64_t, 3> origin;    ///< global id of the first group's first work-item, offset included
  std::array<uint32_t, 3> size;      ///< of each group; no element is 0, and their product is below 2^31
  uint32_t count;                    ///< at least 1
  uint64_t stack_limit;              ///< recursive code calls kOutOfStack rather than have a frame below this address
  std::byte* sums;                   ///< the thread's CpuSums, one after the other, with kScratchMargin
};

/// void (), which does not return.
constexpr std::string_view kOutOfStack = "__claro_out_of_stack";

/// Code may read, and write back unchanged, this many bytes before and after local memory and the arena.
constexpr uint64_t kScratchMargin = 4096;

/// `task` is on the stack. `local_memory` and `arena` belong to the calling thread, are aligned to kMaxAlignment, and
/// have kScratchMargin.
using CpuEntry = void(const CpuLaunch* launch, const CpuTask* task, std::byte* local_memory, std::byte* arena);

/// A C library or compiler-support function that the code calls, such as memcpy.
struct CpuImport {
  std::string name;
  uint64_t slot = 0;  ///< where in the image the loader writes the function's 64-bit address

  static auto fields(auto& self) { return std::tie(self.name, self.slot); }
};

/// A buffer to which the kernel only adds, with atomics whose results it ignores. Within `CpuLaunch::sum_bytes` of its
/// start, the code adds to sums of the thread's own instead. The driver adds those to the buffer.
struct CpuSums {
  uint32_t argument = 0;      ///< the offset of the buffer's address in the argument block
  uint8_t element_bytes = 4;  ///< or 8

  static auto fields(auto& self) { return std::tie(self.argument, self.element_bytes); }
};

/// Position-independent code and constants. The loader copies `image` to a page boundary, fills in the imports, adds
/// the image's address to the 64-bit word at each of `rebases`, and makes it read-only and executable.
struct CpuCode {
  Bytes image;
  uint64_t entry = 0;  ///< offset of the CpuEntry
  std::vector<CpuImport> imports;
  std::vector<uint64_t> rebases;
  uint32_t width = 1;  ///< work-items per vector
  /// The arena holds private arrays and values that live across barriers.
  uint64_t arena_fixed_bytes = 0, arena_bytes_per_vector = 0;
  CpuTraversal traversal;
  uint32_t streamed_bytes = 0;      ///< what a work-item writes past the caches, if the launch says so
  uint64_t stack_bytes = 0;         ///< the most that its own frames take, without those of its imports
  bool may_wait = false;            ///< for another group, so groups must start in their order
  bool is_recursive = false;        ///< `stack_bytes` then counts each function once
  bool flushes_subnormals = false;  ///< it must run in the mode that takes them for zero
  bool needs_step = false;          ///< the condition of the variant's Step holds, so this code must not run
  std::vector<CpuSums> sums;
  CheckTables checks;
  std::vector<CpuPlan> runners_up;  ///< to the plan that it has, from the likeliest to be faster
  std::optional<DebugTables> debug;

  /// The arena that a task with groups of `size` needs.
  [[nodiscard]] uint64_t arena_bytes(Lanes lanes, const std::array<uint32_t, 3>& size) const {
    const uint64_t rows = uint64_t{size[1]} * size[2];
    const auto vectors = [&](uint64_t items) { return (items + width - 1) / width; };
    return arena_fixed_bytes +
           arena_bytes_per_vector * (lanes == Lanes::rows ? vectors(size[0]) * rows : vectors(size[0] * rows));
  }

  static auto fields(auto& self) {
    return std::tie(self.image, self.entry, self.imports, self.rebases, self.width, self.arena_fixed_bytes,
                    self.arena_bytes_per_vector, self.traversal, self.streamed_bytes, self.stack_bytes, self.may_wait,
                    self.is_recursive, self.flushes_subnormals, self.needs_step, self.checks, self.runners_up,
                    self.sums, self.debug);
  }
};

}  // namespace claro::abi
