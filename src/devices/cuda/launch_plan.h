#pragma once

// How a range becomes CUDA grids. Nothing here touches a GPU.

#include "abi/gpu_kernel.h"
#include "runtime/work.h"
#include "support/arithmetic.h"

namespace claro::cuda {

using runtime::NdRange;
using runtime::Size3;
using Shape = std::array<uint32_t, 3>;

constexpr Size3 kMaxGroupSizes{abi::kMaxGpuGroupSize, abi::kMaxGpuGroupSize, 64};
/// The most groups in one piece: of CUDA's grid, and of a row in a table, which has only x to count them with.
constexpr Size3 kGridGroups{INT32_MAX, UINT16_MAX, UINT16_MAX}, kRowGroups{1 << 15, 1 << 8, 1 << 7};

/// So many threads fit a block whatever registers each takes.
constexpr size_t kSureGroupSize = 256;

/// For a kernel that cannot tell its groups: blocks that spread a small range of long work-items over the
/// multiprocessors, or that fill them where `range` has tiny groups.
Size3 reshape_groups(const NdRange& range, const abi::KernelInfo& kernel, size_t multiprocessors);

/// The result need not divide `global` unless the kernel could tell and forbids it.
Size3 choose_local_size(const Size3& global, const abi::KernelInfo& kernel, size_t group_limit, size_t multiprocessors);

/// Whether the range is one piece whose ids need no adjusting.
bool is_whole(const NdRange& range, bool observes_groups);

/// Calls `run(piece, threads)` for pieces that together cover `range`. `piece` comes with its addresses set.
void for_each_piece(const NdRange& range, bool observes_groups, const Size3& most_groups, abi::GpuPiece piece,
                    const auto& run) {
  piece.dimensions = range.dimensions;
  piece.global_size = range.global;
  piece.global_offset = range.offset;
  Shape threads{};
  const auto along = [&](size_t d, const auto& inner) {
    const size_t local = range.local[d], most_items = std::min(most_groups[d], abi::kMaxPieceItems / local) * local;
    piece.enqueued_local_size[d] = local;
    piece.group_count[d] = divide_up(range.global[d], local);
    for (size_t done = 0; done < range.global[d]; done += piece.items[d]) {
      size_t items = std::min(range.global[d] - done, most_items);
      if (observes_groups && items > local) items -= items % local;
      threads[d] = observes_groups ? std::min(items, local) : local;
      piece.origin[d] = range.offset[d] + done;
      piece.first_group[d] = done / local;
      piece.items[d] = items;
      piece.groups[d] = divide_up(items, local);
      inner();
    }
  };
  along(2, [&] { along(1, [&] { along(0, [&] { run(std::as_const(piece), std::as_const(threads)); }); }); });
}

}  // namespace claro::cuda
