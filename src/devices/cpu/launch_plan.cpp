#include "devices/cpu/launch_plan.h"

#include <algorithm>
#include <bit>

#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

using runtime::NdRange;
using runtime::Size3;

/// The private memory of one work-group.
constexpr uint64_t kGroupPrivateBytes = 32 * kMiB;

/// Rows shorter than this leave too many lanes empty.
constexpr uint64_t kShortestRow = 8;
constexpr uint64_t kWidest = abi::kUsualMaxWidth;

constexpr uint64_t kPreferredGroupSize = 256;

/// Where a range has fewer boxes of the widest kind, its work-items may be long, and the boxes shrink to one vector.
constexpr uint64_t kEnoughCells = 256;

/// Keeps a task's work-items below 2^31.
constexpr uint64_t kMaxCellsPerTask = uint64_t{1} << 16;

constexpr double kWorthSharingNanoseconds = 8000, kGrainNanoseconds = 1000;

uint64_t largest_power_of_two_dividing(uint64_t value) { return uint64_t{1} << std::countr_zero(value); }

uint64_t choose_row_length(uint64_t global, uint64_t preferred, uint64_t limit) {
  // Whole vectors come first, and then rows that are long enough for the last vector to matter little.
  const uint64_t aligned = std::min(largest_power_of_two_dividing(global), std::bit_floor(preferred));
  if (aligned >= 2 * kShortestRow) return aligned * largest_divisor(global / aligned, preferred / aligned);
  const uint64_t fitting = largest_divisor(global, preferred);
  if (fitting >= 2 * kShortestRow) return fitting;
  for (uint64_t larger = preferred + 1; larger <= std::min(global, limit); ++larger)
    if (global % larger == 0) return larger;
  return fitting;
}

uint32_t width_covering(uint64_t items) { return std::bit_ceil(std::min(items, kWidest)); }

bool may_pack(const NdRange& range) {
  return range.offset == Size3{} && std::ranges::max(range.global) <= INT32_MAX && range.has_even_groups();
}

/// The largest power of two that divides the length of every row, in the last group too.
uint64_t row_granule(const NdRange& range) { return largest_power_of_two_dividing(range.local[0] | range.global[0]); }

/// The same for the number of work-items in every group.
uint64_t group_granule(const NdRange& range) {
  uint64_t granule = 1;
  for (size_t axis = 0; axis < 3; ++axis)
    granule *= largest_power_of_two_dividing(range.local[axis] | range.global[axis]);
  return granule;
}

abi::CpuVariant choose_lanes(const NdRange& range, bool observes_groups) {
  const Size3& shape = observes_groups ? range.local : range.global;
  const uint64_t row = shape[0], items = volume(shape);
  if (items == 1) return {.max_width = 1};

  // A kernel that ignores its groups has one long row, where a masked last vector costs less than narrow ones.
  const uint64_t aligned = largest_power_of_two_dividing(row | range.global[0] | range.offset[0]);
  if (aligned >= kShortestRow && (observes_groups || aligned >= kWidest || aligned == row))
    return {.max_width = static_cast<uint32_t>(std::min<uint64_t>(aligned, abi::kMaxVectorWidth))};
  if (row >= kShortestRow || row == items)
    return {.max_width = width_covering(row),
            .partial_vectors = true,
            .whole_up_to = static_cast<uint8_t>(aligned >= kShortestRow ? aligned : 1)};

  const uint64_t flat_aligned = group_granule(range);
  const bool whole = observes_groups && (flat_aligned >= 2 * kShortestRow || flat_aligned == items);
  return {
      .lanes = abi::Lanes::flat, .max_width = width_covering(whole ? flat_aligned : items), .partial_vectors = !whole};
}

Size3 choose_box(const NdRange& range, abi::Lanes lanes, const abi::CpuCode& code, bool in_tiles) {
  Size3 box{std::min(range.global[0], std::max<uint64_t>(kWidest, code.width)), 1, 1};
  if (lanes == abi::Lanes::flat) {
    for (size_t axis = 1; axis < 3; ++axis)
      box[axis] = std::min<uint64_t>(range.global[axis], divide_up(kWidest, volume(box)));
  } else if (volume(range.global) < kEnoughCells * kWidest) {
    box[0] = std::min<uint64_t>(range.global[0], code.width);
  } else if (in_tiles) {
    box[0] = std::min<uint64_t>(range.global[0], std::max(code.traversal.tile_width, code.width));
    box[1] = std::min<uint64_t>(range.global[1], code.traversal.tile_height);
  }
  return box;
}

}  // namespace

size_t max_group_size(const abi::KernelInfo& kernel) {
  const uint64_t fitting = std::bit_floor(kGroupPrivateBytes / std::max<uint64_t>(kernel.private_bytes, 1));
  // Work-group functions have room for so many sub-groups.
  const bool has_short_sub_groups = kernel.required_sub_group_size == abi::kCpuSubGroupSize / 2;
  return std::clamp<uint64_t>(std::max(fitting, volume(kernel.required_group_size)), 1,
                              has_short_sub_groups ? kMaxGroupSize / 2 : kMaxGroupSize);
}

Size3 choose_local_size(const Size3& global, size_t max_group, unsigned threads) {
  const uint64_t per_thread = std::bit_floor(volume(global) / threads);
  const uint64_t preferred = std::min<uint64_t>(std::clamp(per_thread, kWidest, kPreferredGroupSize), max_group);
  Size3 local{choose_row_length(global[0], preferred, max_group), 1, 1};
  for (size_t axis = 1; axis < 3; ++axis)
    local[axis] = largest_divisor(global[axis], std::max<uint64_t>(preferred / volume(local), 1));
  return local;
}

Size3 choose_uneven_local_size(const Size3& global, size_t max_group, unsigned threads) {
  const Size3 even = choose_local_size(global, max_group, threads);
  if (even[0] >= std::min<uint64_t>(global[0], 2 * kShortestRow) && even[0] <= kPreferredGroupSize) return even;
  const Size3 padded =
      choose_local_size({round_up(global[0], kPreferredGroupSize), global[1], global[2]}, max_group, threads);
  return {std::min(padded[0], global[0]), padded[1], padded[2]};
}

NdRange turned(NdRange range, unsigned axis) {
  if (axis == 0) return range;
  for (Size3* sizes : {&range.offset, &range.global, &range.local}) *sizes = abi::turned(*sizes, axis);
  return range;
}

unsigned choose_axis(const NdRange& range, unsigned best, bool observes_groups) {
  const Size3& shape = observes_groups && range.local[0] != 0 ? range.local : range.global;
  return shape[best] >= std::min<uint64_t>(shape[0], kShortestRow) ? best : 0;
}

bool is_worth_packing(const NdRange& range) {
  return range.local[0] < 2 * kShortestRow && range.global[0] >= kWidest && may_pack(range);
}

uint32_t width_across_lone_items(const NdRange& range, unsigned threads) {
  constexpr uint64_t kFewestEach = 4;
  const uint64_t each = std::min(volume(range.global) / threads, range.global[0]);
  if (volume(range.local) != 1 || each < kFewestEach || !may_pack(range)) return 1;
  // A vector takes as long with a quarter of its lanes idle, and two narrower ones take longer.
  return std::bit_floor(std::min<uint64_t>(each * 4 / 3, abi::kMaxVectorWidth));
}

uint32_t width_to_share(const NdRange& range, unsigned threads) {
  const uint64_t each = volume(range.global) / threads;
  return each < kShortestRow ? 1 : abi::kMaxVectorWidth;
}

abi::CpuVariant choose_sub_group_variant(const NdRange& range, uint32_t size) {
  const bool whole_rows = row_granule(range) >= size;
  if (whole_rows || range.local[0] == volume(range.local))
    return {abi::Lanes::rows, size, !whole_rows || range.offset[0] % size != 0};
  return {abi::Lanes::flat, size, group_granule(range) < size};
}

abi::CpuVariant choose_variant(const NdRange& range, bool observes_groups, uint32_t widest) {
  abi::CpuVariant variant = choose_lanes(range, observes_groups);
  variant.max_width = std::min(variant.max_width, widest);
  if (variant.max_width == 1) variant = {.max_width = 1};  // all scalar variants are the same
  return variant;
}

abi::CpuVariant coarsen(abi::CpuVariant variant, uint32_t widest) {
  if (variant.max_width == 1) return variant;
  variant.max_width = std::min<uint64_t>(variant.max_width <= 2 * kShortestRow ? 2 * kShortestRow : kWidest, widest);
  variant.partial_vectors = true;
  variant.whole_up_to = 1;
  return variant;
}

bool serves(const abi::CpuVariant& made_for, uint32_t width, const abi::CpuVariant& wanted) {
  abi::CpuVariant narrowed = made_for;
  narrowed.max_width = wanted.max_width;
  narrowed.whole_up_to = wanted.whole_up_to;
  narrowed.is_short_row |= wanted.is_short_row;
  const bool has_masks = width > made_for.whole_up_to;
  return narrowed == wanted && (has_masks || width <= wanted.whole_up_to) && width <= wanted.max_width &&
         wanted.max_width <= made_for.max_width;
}

bool must_keep_groups(const NdRange& range, const abi::CpuCode& code) {
  return code.may_wait && code.width == 1 && volume(range.local) > 1;
}

Grid make_grid(const NdRange& range, bool observes_groups, abi::Lanes lanes, const abi::CpuCode& code) {
  const bool in_tiles = code.traversal.tile_height > 0 && range.global[1] > 1;
  const Size3 cell = observes_groups ? range.local : choose_box(range, lanes, code, in_tiles);
  // Code that has an arena for each vector has room for one cell at a time.
  Grid grid{.keeps_cells_apart = observes_groups || in_tiles || code.arena_bytes_per_vector > 0};
  for (size_t axis = 0; axis < 3; ++axis) {
    grid.cell[axis] = cell[axis];
    grid.counts[axis] = range.global[axis] == cell[axis] ? 1 : divide_up(range.global[axis], cell[axis]);
  }
  return grid;
}

double lane_use(const NdRange& range, const Grid& grid, abi::Lanes lanes, uint32_t width) {
  // Vectors end with each row of a cell, or with the cell. The last cell along x may be short.
  const uint64_t rows = lanes == abi::Lanes::flat ? uint64_t{grid.cell[1]} * grid.cell[2] : 1;
  const uint64_t whole = range.global[0] / grid.cell[0], rest = range.global[0] % grid.cell[0];
  const uint64_t used = whole * round_up(grid.cell[0] * rows, uint64_t{width}) + round_up(rest * rows, uint64_t{width});
  return static_cast<double>(range.global[0] * rows) / static_cast<double>(used);
}

Slice first_task(const NdRange& range, const Grid& grid, uint64_t begin, uint64_t end) {
  const uint64_t row_cells = grid.counts[0], available = std::min(end - begin, kMaxCellsPerTask);
  std::array<uint64_t, 3> at{begin, 0, 0};
  if (begin >= row_cells) {
    const uint64_t row = begin / row_cells;
    at = {begin % row_cells, row % grid.counts[1], row / grid.counts[1]};
  }

  std::array<uint64_t, 3> extent{std::min(available, row_cells - at[0]), 1, 1};
  if (!grid.keeps_cells_apart && at[0] == 0 && available >= 2 * row_cells)
    extent[1] = std::min(available / row_cells, grid.counts[1] - at[1]);

  // Only the last cell of a row may be short, and a task's cells are all of one size.
  if (grid.keeps_cells_apart && extent[0] > 1 && (at[0] + extent[0]) * grid.cell[0] > range.global[0]) --extent[0];

  Slice slice{{.group_id = at, .size = grid.cell, .count = 1}, extent[0] * extent[1]};
  if (grid.keeps_cells_apart) slice.task.count = extent[0];
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t first = at[axis] * grid.cell[axis];
    slice.task.origin[axis] = range.offset[axis] + first;
    const uint64_t cells = grid.keeps_cells_apart ? 1 : extent[axis];
    slice.task.size[axis] = std::min<uint64_t>(cells * grid.cell[axis], range.global[axis] - first);
  }
  return slice;
}

Pace choose_pace(uint64_t cells, double cell_nanoseconds, unsigned threads, bool in_order) {
  if (cell_nanoseconds <= 0) return {true, 1, in_order};
  // The forecast may be far off, so there are always some pieces for each thread.
  const double coarsest = static_cast<double>(cells) / (2 * threads);
  // In order, all threads take from one counter, and more of them must come to it less often.
  const double grain_nanoseconds = kGrainNanoseconds * (in_order ? std::max(1.0, threads / 4.0) : 1);
  return {static_cast<double>(cells) * cell_nanoseconds >= kWorthSharingNanoseconds,
          static_cast<uint64_t>(std::max(1.0, std::min(grain_nanoseconds / cell_nanoseconds, coarsest))), in_order};
}

}  // namespace claro::cpu
