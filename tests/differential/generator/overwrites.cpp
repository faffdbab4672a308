// Values that are read and then overwritten in memory, so that a load which is moved or repeated gives a wrong result.

#include <numeric>

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

/// Of a sub-buffer's origin, on any device.
constexpr int kOriginAlignment = 512;

}  // namespace

/// One of `owners` work-items reads `base[own]` into `kept`, though by an index that is the same for all of them.
Stmt Generator::guarded_read(const Scope& scope, const Expr& kept, const Expr& base, const Expr& own, int owners) {
  const Expr reader = random_.percent(75) ? integer(kInt, random_.percent(50) ? 0 : random_.below(owners))
                                          : index(scope.uniform_part(), owners, 1);
  Expr guard = binary(Op::equal, own, reader);
  if (random_.percent(15)) guard = both(guard, test(scope, 1));
  Expr value = number_within(scope.uniform_part(), element(base, reader), 0);
  if (random_.percent(25)) value = binary(Op::bit_xor, adapt(kUint, value), expression(scope.uniform_part(), kUint, 0));
  value = adapt(kept->type, value);
  if (random_.percent(35)) return when(guard, {store(kept, value)});
  return store(kept, choose(guard, value, random_.percent(50) ? kept : constant(kept->type)));
}

/// Rounds in which a value is read from a tile, the tile is overwritten, and the value is used after a barrier.
Stmt Generator::overwrite_in_group(Scope& scope) {
  const int size = program_.range.group_size();
  // LLVM drops the guard of a load only where it knows that the array is large enough.
  const Array tile = scope.tile || random_.percent(40)
                         ? new_tile(scope)
                         : Array{name(local_variable("tile", number_type().with_lanes(1), size)), size};
  const Stmt fence = group_barrier(tile.base->type.space);
  const Expr kept = declare(scope, "kept", constant(tile.type().layout ? kUint : tile.type()));
  const auto overwrite = [&] { return store(element(tile.base, scope.local_id), whole_value(scope, tile.type(), 1)); };

  Block round;
  if (random_.percent(15)) {
    const Scope uniform = scope.uniform_part();
    const Expr value = number_within(uniform, element(tile.base, index(uniform, size, 1)), 0);
    round = {when(random_.percent(50) ? test(scope, 1) : nullptr, {store(kept, adapt(kept->type, value))}), fence};
  } else {
    round = {guarded_read(scope, kept, tile.base, scope.local_id, size)};
  }
  append(round, {when(random_.percent(20) ? test(scope, 1) : nullptr, {overwrite()}), fence, fold(scope.trail, kept)});
  if (random_.percent(70))
    append(round, {fold(scope.trail, number_within(scope, element(tile.base, index(scope, size, 1)), 0)), fence});

  Block steps{overwrite(), fence};
  if (random_.percent(40)) {
    const Expr i = declare(scope, "i", integer(kInt, 0));
    steps.push_back(store(i, integer(kInt, 0)));
    steps.push_back(count_while(i, binary(Op::less_equal, i, index(scope.uniform_part(), 4, 1)), round));
  } else {
    append(steps, round);
  }
  return when(nullptr, steps);
}

/// The same on global memory that no two work-items share, which needs no barrier.
Stmt Generator::overwrite_alone(Scope& scope) {
  const int count = static_cast<int>(id_limit_);
  const Expr cells = name(argument("cells", number_type(), count, Space::in_global));
  const Expr kept = declare(scope, "kept", constant(cells->type.pointee()));
  Block steps{guarded_read(scope, kept, cells, scope.global_id, count), write(scope, element(cells, scope.global_id))};
  if (scope.together && features_.barriers && random_.percent(70)) steps.push_back(barrier(scope));
  steps.push_back(fold(scope.trail, kept));
  return when(nullptr, steps);
}

/// Two arguments for the same memory: one buffer twice, or a buffer and a sub-buffer that leaves out its start.
void Generator::declare_alias(Scope& scope) {
  const Type type = element_type();
  const int skipped = random_.percent(50) ? 0 : kOriginAlignment / std::gcd(kOriginAlignment, type.size());
  const int each = random_.pick({1, 1, 2}), count = static_cast<int>(id_limit_) * each;
  Variable& whole = argument("whole", type, skipped + count, Space::in_global);
  Variable& part = argument("part", type, count, Space::in_global);
  part.part_of = &whole;
  part.read_only = random_.percent(40);
  part.restricted = whole.restricted = false;

  const Expr first = binary(Op::multiply, scope.global_id, each), step = integer(kInt, 1);
  const Expr overlap = advance(name(whole), integer(kInt, skipped));
  aliased_ = {element(overlap, first), element(name(part), first)};
  scope.add({overlap, first, step, each});
  if (part.read_only)
    scope.arrays.push_back({advance(name(part), first), each});
  else
    scope.add({name(part), first, step, each});
}

/// A read through one argument on each side of a write through the other.
Stmt Generator::through_alias(Scope& scope) {
  auto [written, read] = aliased_;
  if (!read->operands[0]->type.read_only && random_.percent(50)) std::swap(written, read);
  const Stmt use = fold(scope.trail, read);
  Block steps{use, when(random_.percent(30) ? test(scope, 1) : nullptr, {write(scope, written)})};
  if (scope.together && features_.barriers && random_.percent(40)) steps.push_back(barrier(scope));
  steps.push_back(use);
  return when(nullptr, steps);
}

}  // namespace claro::differential
