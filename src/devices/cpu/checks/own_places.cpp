#include "devices/cpu/checks/own_places.h"

#include <algorithm>
#include <cstring>

namespace claro::cpu {
namespace {

using Kind = abi::FormulaStep::Kind;

/// The three local ids, and then the group's.
using Ids = std::array<uint32_t, 6>;

struct Evaluator {
  const runtime::NdRange& range;
  std::span<const std::byte> arguments;

  [[nodiscard]] uint32_t leaf(abi::FormulaStep step, const Ids& ids) const {
    const uint32_t d = step.value;
    switch (uint32_t value = step.value; step.kind) {
      case Kind::argument:
        std::memcpy(&value, &arguments[step.value], sizeof value);
        return value;
      case Kind::global_size:
        return range.global[d];
      case Kind::global_offset:
        return range.offset[d];
      case Kind::group_count:
        return divide_up(range.global[d], range.local[d]);
      case Kind::local_size:
        return range.local[d];
      case Kind::origin:
        return range.offset[d] + ids[3 + d] * range.local[d];
      case Kind::group_id:
        return ids[3 + d];
      case Kind::local_id:
        return ids[d];
      default:
        return value;
    }
  }

  [[nodiscard]] uint32_t value_of(const abi::AccessPlace& place, const Ids& ids) const {
    std::vector<uint32_t> stack;
    for (const abi::FormulaStep step : place.offset) {
      if (step.kind >= Kind::constant) {
        stack.push_back(leaf(step, ids));
        continue;
      }
      const uint32_t right = stack.back();
      stack.pop_back();
      uint32_t& left = stack.back();
      left = step.kind == Kind::add ? left + right : step.kind == Kind::subtract ? left - right : left * right;
    }
    return stack.back();
  }

  /// What one more of each id adds.
  [[nodiscard]] Ids strides_of(const abi::AccessPlace& place) const {
    Ids strides{};
    for (size_t index = 0; index < strides.size(); ++index) {
      Ids ids{};
      ids[index] = 1;
      strides[index] = value_of(place, ids) - value_of(place, {});
    }
    return strides;
  }
};

uint64_t magnitude(uint32_t value) { return std::abs(int64_t{static_cast<int32_t>(value)}); }

}  // namespace

bool keeps_to_own_places(std::span<const abi::AccessPlace> places, const runtime::NdRange& range,
                         std::span<const std::byte> arguments) {
  if (volume(range.global) == 1) return true;
  if (places.empty()) return false;
  const Evaluator evaluator{range, arguments};
  const Ids strides = evaluator.strides_of(places[0]);
  int64_t low = 0, high = 0;
  for (const abi::AccessPlace& place : places) {
    const bool has_own_size = std::ranges::count(place.offset, Kind::local_size, &abi::FormulaStep::kind) != 0;
    if (evaluator.strides_of(place) != strides || (has_own_size && !range.has_even_groups())) return false;
    const int64_t start = static_cast<int32_t>(evaluator.value_of(place, {}) - evaluator.value_of(places[0], {}));
    low = std::min(low, start);
    high = std::max(high, start + place.bytes);
  }

  std::vector<std::pair<uint64_t, uint64_t>> axes;  // the stride and the count
  for (size_t d = 0; d < 3; ++d) {
    if (strides[3 + d] == static_cast<uint32_t>(strides[d] * range.local[d])) {
      axes.emplace_back(magnitude(strides[d]), range.global[d]);
    } else {
      axes.emplace_back(magnitude(strides[d]), range.local[d]);
      axes.emplace_back(magnitude(strides[3 + d]), divide_up(range.global[d], range.local[d]));
    }
  }
  // Each axis must step over all that the shorter ones cover, and the whole must not wrap round.
  std::ranges::sort(axes);
  uint64_t covered = high - low;
  for (const auto& [stride, count] : axes) {
    if (count > 1 && stride < covered) return false;
    covered = saturating_add(covered, saturating_multiply(stride, count - 1));
  }
  return covered <= UINT32_MAX;
}

}  // namespace claro::cpu
