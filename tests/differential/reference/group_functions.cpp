#include "differential/reference/group_functions.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "differential/reference/arithmetic.h"

namespace claro::differential {
namespace {

Component identity(Op combine, Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (combine == Op::add) return 0;
  if (type.is_float()) return std::bit_cast<Component>(combine == Op::min ? kInfinity : -kInfinity);
  const Component least = type.is_signed() ? wrap(type, Component{1} << (type.bits() - 1)) : 0;
  return combine == Op::max ? least : wrap(type, ~least);
}

/// Of the work-items before position `end`.
Component combined(Op combine, Type type, std::span<const Participant> all, Component end) {
  if (all.front().position >= end) return identity(combine, type);
  Component total = all.front().value[0];
  for (const Participant& each : all.subspan(1))
    if (each.position < end) total = compute(combine, type, total, each.value[0], 0);
  return total;
}

std::optional<Value> value_at(std::span<const Participant> all, Component position) {
  const auto found = std::ranges::find(all, position, &Participant::position);
  return found == all.end() ? std::nullopt : std::optional(found->value);
}

std::optional<Value> from_ballot(GroupOp op, std::span<const Participant> all, Component position) {
  Component active = 0, votes = 0;
  for (const Participant& each : all) {
    active |= Component{1} << each.position;
    votes |= Component{each.value[0] != 0} << each.position;
  }
  const Component own = Component{1} << position, below = own - 1;
  const auto count = [](Component bits) { return Value{static_cast<Component>(std::popcount(bits))}; };
  switch (op) {
    case GroupOp::ballot:
      return Value{votes};
    case GroupOp::inverse_ballot:
      return count(votes & own);
    case GroupOp::bit_extract:
      return count(votes & 1);
    case GroupOp::bit_count:
      return count(votes);
    case GroupOp::count_inclusive:
      return count(votes & (below | own));
    case GroupOp::count_exclusive:
      return count(votes & below);
    case GroupOp::find_lsb:
    case GroupOp::find_msb:
      if (votes == 0) return std::nullopt;
      return Value{
          static_cast<Component>(op == GroupOp::find_lsb ? std::countr_zero(votes) : std::bit_width(votes) - 1)};
    case GroupOp::eq_mask:
      return Value{own};
    case GroupOp::ge_mask:
      return Value{active & ~below};
    case GroupOp::gt_mask:
      return Value{active & ~(below | own)};
    case GroupOp::le_mask:
      return Value{active & (below | own)};
    default:
      return Value{active & below};
  }
}

}  // namespace

std::optional<Value> group_result(GroupFunction function, Type type, std::span<const Participant> all,
                                  const Participant& self) {
  const auto agrees = [](const Participant& each) { return each.value[0] != 0; };
  switch (function.op) {
    case GroupOp::all:
      return Value{std::ranges::all_of(all, agrees)};
    case GroupOp::any:
      return Value{std::ranges::any_of(all, agrees)};
    case GroupOp::all_equal:
      return Value{std::ranges::all_of(all, [&](const Participant& each) { return each.value[0] == self.value[0]; })};
    case GroupOp::elect:
      return Value{self.position == all.front().position};
    case GroupOp::reduce:
      return Value{combined(function.combine, type, all, all.back().position + 1)};
    case GroupOp::scan_inclusive:
      return Value{combined(function.combine, type, all, self.position + 1)};
    case GroupOp::scan_exclusive:
      return Value{combined(function.combine, type, all, self.position)};
    case GroupOp::broadcast:
      if (const std::optional<Value> sent = value_at(all, self.source); sent && self.source == all.front().source)
        return sent;
      throw Undefined("a broadcast has no single source");
    case GroupOp::broadcast_first:
      return all.front().value;
    case GroupOp::shuffle:
      return value_at(all, self.source);
    case GroupOp::shuffle_xor:
      return value_at(all, self.position ^ self.source);
    case GroupOp::shuffle_up:
      return value_at(all, self.position - self.source);
    case GroupOp::shuffle_down:
      return value_at(all, self.position + self.source);
    default:
      return from_ballot(function.op, all, self.position);
  }
}

}  // namespace claro::differential
