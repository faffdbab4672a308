#include "devices/cuda/launch_plan.h"

#include <algorithm>
#include <bit>

#include "support/arithmetic.h"

namespace claro::cuda {
namespace {

constexpr size_t kUsualGroupSize = 256;
/// A range with more dimensions gets rows this long, so that neighbours in y share the cache.
constexpr size_t kUsualRow = 64;

size_t choose_side(size_t global, size_t most, size_t step, bool must_divide) {
  if (global <= most) return std::max<size_t>(global, 1);
  const size_t in_steps = largest_divisor(global, most, step);
  if (2 * in_steps >= most) return in_steps;
  if (!must_divide) return most;
  return in_steps > 0 ? in_steps : largest_divisor(global, most, 1);
}

}  // namespace

Size3 choose_local_size(const Size3& global, const abi::KernelInfo& kernel, size_t group_limit,
                        size_t multiprocessors) {
  const bool must_divide = kernel.observes_groups && kernel.uniform_groups_only;
  // A small range gets small groups, so that every multiprocessor has some.
  const size_t share = std::bit_floor(volume(global) / (2 * multiprocessors));
  const size_t room = std::min(std::clamp<size_t>(share, abi::kWarpSize, kUsualGroupSize), group_limit);
  Size3 local{choose_side(global[0], std::min(room, kUsualRow), abi::kWarpSize, must_divide), 1, 1};
  for (size_t d = 1; d < 3; ++d)
    local[d] = choose_side(global[d], std::min(room / volume(local), kMaxGroupSizes[d]), 1, must_divide);
  local[0] = choose_side(global[0], room / (local[1] * local[2]), abi::kWarpSize, must_divide);
  return local;
}

Size3 reshape_groups(const NdRange& range, const abi::KernelInfo& kernel, size_t multiprocessors) {
  // A multiprocessor holds no more blocks than this, so smaller ones would leave it partly empty.
  constexpr size_t kBlocksHeld = 32, kLeastFullBlock = 128;
  Size3 local = range.local;
  const auto blocks = [&] {
    return volume(Size3{divide_up(range.global[0], local[0]), divide_up(range.global[1], local[1]),
                        divide_up(range.global[2], local[2])});
  };
  // Whole warps part, so each keeps its work-items.
  for (size_t d = 3; kernel.has_loops && d-- > 0;)
    while (blocks() < 2 * multiprocessors && local[d] % 2 == 0 && volume(local) % (2 * size_t{abi::kWarpSize}) == 0 &&
           std::all_of(local.begin() + d + 1, local.end(), [](size_t side) { return side == 1; }))
      local[d] /= 2;
  // Likewise whole warps join, and groups that are less than a warp.
  const size_t first = volume(local) < abi::kWarpSize ? 0 : local[2] > 1 ? 2 : local[1] > 1 ? 1 : 0;
  for (size_t d = first; d < 3; ++d)
    while (blocks() > 2 * kBlocksHeld * multiprocessors && 2 * volume(local) <= kLeastFullBlock &&
           (volume(local) < abi::kWarpSize || volume(local) % abi::kWarpSize == 0) &&
           2 * local[d] <= std::min(range.global[d], kMaxGroupSizes[d]))
      local[d] *= 2;
  return local;
}

bool is_whole(const NdRange& range, bool observes_groups) {
  for (size_t d = 0; d < 3; ++d) {
    const size_t global = range.global[d], local = range.local[d];
    if (range.offset[d] != 0 || (observes_groups && global % local != 0) ||
        divide_up(global, local) > std::min(kGridGroups[d], abi::kMaxPieceItems / local))
      return false;
  }
  return true;
}

}  // namespace claro::cuda
