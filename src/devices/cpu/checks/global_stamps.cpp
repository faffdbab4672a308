#include "devices/cpu/checks/global_stamps.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace claro::cpu {
namespace {

constexpr uint64_t kEraSpan = uint64_t{1} << 32, kLargestSpan = kEraSpan / 4;

/// A larger span ends an era sooner, and with it every log.
constexpr uint64_t kCheapSpan = kEraSpan / 64, kFewestEpochs = 8, kMostEpochs = 4096;

/// The era times kEraSpan, plus the first of `span` new stamps.
uint64_t take_stamps(uint64_t span) {
  static constinit std::atomic<uint64_t> next = 0;
  for (uint64_t seen = next;;) {
    uint64_t first = round_up(seen, span);
    if (first % kEraSpan == 0) first += span;
    if (next.compare_exchange_weak(seen, first + span)) return first;
  }
}

}  // namespace

GlobalStamps::GlobalStamps(const abi::CheckTables& tables, const runtime::NdRange& range)
    : range_(range), item_step_(std::bit_ceil(tables.global_sites.size() + 1)) {
  if (tables.orders_groups()) cell_ = range.local;
  for (size_t axis = 0; axis < 3; ++axis) counts_[axis] = divide_up(range.global[axis], cell_[axis]);
  const uint64_t groups = std::bit_ceil(std::min(volume(counts_), kEraSpan));
  const uint64_t together = tables.has_sub_group_barriers ? tables.sub_group_size : 1;
  layout_.least_rival = item_step_ * together;
  layout_.several = item_step_ * std::bit_ceil(std::max(volume(cell_), together));
  layout_.group_step = layout_.epoch_step = 2 * layout_.several;
  if (tables.has_global_barriers)
    layout_.group_step *= std::clamp(kCheapSpan / layout_.epoch_step / groups, kFewestEpochs, kMostEpochs);
  const auto has_windows = [](const abi::RaceNeeds& needs) {
    return needs.logs != 0 && abi::has_windows(needs.granule);
  };
  const uint64_t windows =
      has_windows(tables.other_memory) || std::ranges::any_of(tables.arguments, has_windows) ? abi::kMostWindows : 1;
  layout_.span =
      std::clamp(layout_.group_step * groups, layout_.group_step, std::max(kLargestSpan / windows, layout_.group_step));
  tells_groups_apart_ = layout_.span == layout_.group_step * groups;

  uint64_t step = layout_.group_step;
  for (size_t axis = 0; axis < 3; step *= counts_[axis++]) {
    layout_.id_steps[axis] = step % kEraSpan;
    layout_.id_bias = (layout_.id_bias - step * range.offset[axis]) % kEraSpan;
  }
  if (tables.global_sites.empty()) return;
  const uint64_t first = take_stamps(layout_.span * windows);
  era_ = first / kEraSpan;
  layout_.base = first % kEraSpan;
}

void GlobalStamps::begin_epoch(abi::GroupState& state, const runtime::Size3& origin, uint64_t barriers) const {
  uint64_t group = 0;
  for (size_t axis = 0; axis < 3; ++axis)
    group += (origin[axis] - range_.offset[axis]) / cell_[axis] * layout_.id_steps[axis];
  // The last of several epochs stands for any more, so in it a group's work-items pass for one.
  const uint64_t last = layout_.group_step / layout_.epoch_step - 1;
  state.global_stamp = layout_.base + group % layout_.span + std::min(barriers, last) * layout_.epoch_step;
  state.item_step = last != 0 && barriers >= last ? 0 : item_step_;
}

std::optional<runtime::Size3> GlobalStamps::item_in(uint32_t stamp) const {
  const uint64_t last = layout_.group_step / layout_.epoch_step - 1;
  if (!tells_groups_apart_ || (last != 0 && stamp % layout_.group_step / layout_.epoch_step == last))
    return std::nullopt;
  uint64_t group = stamp % layout_.span / layout_.group_step, item = stamp % layout_.several / item_step_;
  runtime::Size3 id;
  for (size_t axis = 0; axis < 3; group /= counts_[axis++]) {
    const uint64_t start = group % counts_[axis] * cell_[axis];
    const uint64_t size = std::min(cell_[axis], range_.global[axis] - start);
    id[axis] = range_.offset[axis] + start + item % size;
    item /= size;
  }
  return id;
}

}  // namespace claro::cpu
