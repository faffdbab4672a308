#pragma once

// The CPU device's policy, as pure functions: the local size, the variant of the code, and how a range becomes tasks.

#include <array>
#include <cstdint>

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"
#include "runtime/work.h"

namespace claro::cpu {

constexpr size_t kMaxGroupSize = 4096;

/// Shrinks as the kernel's private memory grows, so that a group's always fits in a thread's arena.
size_t max_group_size(const abi::KernelInfo& kernel);

/// A local size that divides `global` and has at most `max_group` work-items.
runtime::Size3 choose_local_size(const runtime::Size3& global, size_t max_group, unsigned threads);

/// The same, but it need not divide `global` where that would leave short rows.
runtime::Size3 choose_uneven_local_size(const runtime::Size3& global, size_t max_group, unsigned threads);

/// Dimension `axis` trades places with x.
runtime::NdRange turned(runtime::NdRange range, unsigned axis);

/// `best` if the range is long enough that way to fill vectors, else 0.
unsigned choose_axis(const runtime::NdRange& range, unsigned best, bool observes_groups);

/// Whether the groups' rows are so short that vectors should span groups, and the range allows it.
bool is_worth_packing(const runtime::NdRange& range);

/// The widest vectors that may span groups of one work-item. 1 for other groups, or if the threads would each get too
/// few.
uint32_t width_across_lone_items(const runtime::NdRange& range, unsigned threads);

/// 1 if vectors would leave threads idle, as when a program launches one work-item for each. Else no limit.
uint32_t width_to_share(const runtime::NdRange& range, unsigned threads);

/// A variant in which each vector is one sub-group.
abi::CpuVariant choose_sub_group_variant(const runtime::NdRange& range, uint32_t size);

/// `widest` is a power of two.
abi::CpuVariant choose_variant(const runtime::NdRange& range, bool observes_groups, uint32_t widest);

/// One of a few variants that between them run any launch. The sizes of child launches depend on the data, and to
/// compile the best for each would take longer than it saves.
abi::CpuVariant coarsen(abi::CpuVariant variant, uint32_t widest);

/// Whether code that was made for `made_for`, and came out `width` wide, is what `wanted` would yield.
bool serves(const abi::CpuVariant& made_for, uint32_t width, const abi::CpuVariant& wanted);

/// A range as a grid of cells, numbered along x first. Threads share out the cells. A cell is a work-group if the
/// kernel observes its groups, and otherwise a tile or a box that fills a vector.
struct Grid {
  std::array<uint32_t, 3> cell;
  std::array<uint64_t, 3> counts;
  bool keeps_cells_apart;  ///< a task runs them one after another, and not as one box
  [[nodiscard]] uint64_t cell_count() const { return counts[0] * counts[1] * counts[2]; }
};

/// Whether the cells must be the range's groups although the code would take any boxes, which have another order.
bool must_keep_groups(const runtime::NdRange& range, const abi::CpuCode& code);

Grid make_grid(const runtime::NdRange& range, bool observes_groups, abi::Lanes lanes, const abi::CpuCode& code);

/// The share of the lanes that hold a work-item, when vectors of `width` run `grid`.
double lane_use(const runtime::NdRange& range, const Grid& grid, abi::Lanes lanes, uint32_t width);

struct Slice {
  abi::CpuTask task;
  uint64_t cells;  ///< that the task covers; at least 1
};

/// The largest task that starts at cell `begin` and ends at or before `end`.
Slice first_task(const runtime::NdRange& range, const Grid& grid, uint64_t begin, uint64_t end);

/// How the threads should go about `cells` cells.
struct Pace {
  bool worth_sharing;     ///< it will last longer than it takes other threads to join in
  uint64_t grain;         ///< the fewest cells to take at once
  bool in_order = false;  ///< a cell may wait for an earlier one
};

/// `cell_nanoseconds` is what a cell is expected to cost, or 0 if that is unknown.
Pace choose_pace(uint64_t cells, double cell_nanoseconds, unsigned threads, bool in_order = false);

}  // namespace claro::cpu
