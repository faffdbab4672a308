// Statements for places that the whole group reaches together.

#include <bit>

#include "differential/generator/generator.h"

namespace claro::differential {

Stmt Generator::barrier(Scope&) { return group_barrier(random_.percent(30) ? Space::in_global : Space::in_local); }

Stmt Generator::diverge(Scope& scope) {
  Scope inner = scope.apart();
  return features_.loops && scope.loops < 2 && random_.percent(40) ? loop(inner) : branch(inner);
}

Stmt Generator::uniform_assignment(Scope& scope) {
  const Expr variable = random_.pick(scope.uniforms);
  return store(variable, update(scope.uniform_part(), variable));
}

/// Work-items leave at different times, but only after the trips that hold barriers.
Stmt Generator::ragged_loop(Scope& scope) {
  const Expr i = declare(scope, "i", integer(kInt, 0));
  const Expr rounds = declare(scope, "rounds", integer(kInt, 0));
  const Scope meeting = loop_scope(scope, {i, 4, true});
  const Stmt split{Kind::branch, binary(Op::less, i, rounds), block(meeting), block(loop_scope(scope.apart(), {i, 7}))};
  Stmt result = count_while(i, binary(Op::less, i, binary(Op::add, rounds, index(scope, 5, 1))), {split});
  Scope first = meeting;
  result.body[0].body.insert(result.body[0].body.begin(), exchange(first));
  scope.values.push_back(i);
  return when(nullptr, {store(rounds, index(scope.uniform_part(), 4, 1)), store(i, integer(kInt, 0)), result});
}

/// Memory that a group shares, with the same number of elements for each work-item.
Array Generator::new_tile(const Scope& scope) {
  if (scope.tile) return *scope.tile;
  const Range& range = program_.range;
  Type type = features_.atomics && random_.percent(50) ? random_.pick({kInt, kUint}) : element_type();
  if (type.size() * range.group_size() > 2048) type = kUint;
  const int count = range.group_size() * (type.size() > 4 ? 1 : random_.pick({1, 1, 2, 3}));
  if (random_.percent(15)) {
    const int groups = range.item_count() / range.group_size();
    const Expr all = name(argument("shared", type, count * groups, Space::in_global));
    return {advance(all, binary(Op::multiply, group_id_, count)), count};
  }
  return {name(local_array("tile", type, count)), count};
}

/// Each work-item fills its part of a tile; after a barrier all read any part.
Stmt Generator::exchange(Scope& scope) {
  Array tile = new_tile(scope);
  const Type type = tile.type();
  const Stmt fence = group_barrier(tile.base->type.space);
  const Scope outside = scope.apart().nested();
  Block steps;
  if (!type.layout && random_.percent(15)) {
    const Expr speaker = index(scope.uniform_part(), program_.range.group_size(), 1);
    const Stmt say = store(element(tile.base, integer(kInt, 0)), expression(scope, type));
    steps = {when(binary(Op::equal, scope.local_id, speaker), {say}), fence};
    tile.count = 1;
  } else {
    steps = share_slots(outside, tile, fence);
  }

  if (features_.atomics && (type == kInt || type == kUint) && tile.count > 2) {
    Scope counting = outside;
    counting.counters = {counters_in(tile.base, tile.count - 2)};
    steps.push_back(atomic(counting));
    append(steps, block(counting, 2));
    steps.push_back(fence);
  } else if (type.is_integer() && tile.count > 1 && random_.percent(25)) {
    steps.push_back(reduce_tile(scope, tile, fence));
  }

  // No jump may skip the last barrier, but other barriers may come before it.
  Scope reading = random_.percent(30) ? scope.nested() : outside;
  reading.exits.clear();
  if (scope.tile) reading.together = false;
  reading.arrays.push_back(tile);
  const Expr variable = random_.pick(scope.variables);
  steps.push_back(
      store(variable, adapt(variable->type, number_within(scope, element(tile.base, index(scope, tile.count)), 0))));
  steps.push_back(store(scope.trail, binary(Op::add, scope.trail, adapt(kUint, variable))));
  if (budget_ > 0) append(steps, block(reading, 2));
  if (scope.loops > 0 || scope.tile || random_.percent(30)) steps.push_back(fence);
  return when(nullptr, steps);
}

Block Generator::share_slots(const Scope& scope, const Array& tile, const Stmt& fence) {
  const int size = program_.range.group_size();
  Slots own{tile.base, scope.local_id, integer(kInt, size), tile.count / size};
  if (random_.percent(25))
    own.first = binary(Op::subtract, integer(own.first->type, size - 1), own.first);
  else if (random_.percent(20))
    own.first = binary(Op::remainder, binary(Op::add, own.first, random_.between(1, 9)), size);
  if (own.count > 1 && random_.percent(50)) {
    own.first = binary(Op::multiply, own.first, own.count);
    own.step = integer(kInt, 1);
  }

  Block steps;
  for (int k = 0; k < own.count; ++k) {
    const Expr place = element(own.base, k ? binary(Op::add, own.first, binary(Op::multiply, own.step, k)) : own.first);
    steps.push_back(store(place, whole_value(scope, tile.type())));
  }
  if (budget_ > 0 && random_.percent(30)) {
    Scope owning = scope;
    owning.slots.clear();
    owning.add(own);
    append(steps, block(owning, 2));
  }
  steps.push_back(fence);
  return steps;
}

/// The usual tree reduction, which halves the busy work-items at each barrier.
Stmt Generator::reduce_tile(const Scope& scope, const Array& tile, const Stmt& fence) {
  const int size = program_.range.group_size();
  const Expr half = declare(scope, "half", integer(scope.local_id->type, 0));
  const Expr partner = binary(Op::add, scope.local_id, half), mine = element(tile.base, scope.local_id);
  Expr busy = binary(Op::less, scope.local_id, half);
  if (!std::has_single_bit(static_cast<unsigned>(size))) busy = both(busy, binary(Op::less, partner, size));
  const Stmt combine = store(mine, binary(random_.pick({Op::bit_xor, Op::max}), mine, element(tile.base, partner)));
  return when(nullptr, {store(half, integer(half->type, std::bit_ceil(static_cast<unsigned>(size)) / 2)),
                        {.kind = Kind::for_loop,
                         .value = binary(Op::greater, half, 0),
                         .body = {when(busy, {combine}), fence},
                         .step = assign(half, binary(Op::shift_right, half, 1))}});
}

}  // namespace claro::differential
