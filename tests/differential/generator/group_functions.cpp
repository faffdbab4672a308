// Sub-group and work-group functions, most of them just after work-items took different paths.

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

Expr lane() { return query(Op::sub_group_local_id); }

}  // namespace

Stmt Generator::divergence(Scope& scope) {
  Scope inner = scope.apart();
  std::vector<Writer> ways{&Generator::diverge};
  if (!scope.counters.empty()) ways.insert(ways.end(), features_.retries ? 3 : 1, &Generator::atomic);
  if (scope.locks) ways.insert(ways.end(), 3, &Generator::global_lock);
  if (features_.retries && scope.function == &program_.kernel)
    ways.insert(ways.end(), {&Generator::leader_loop, &Generator::volatile_walk});
  return (this->*random_.pick(ways))(inner);
}

Stmt Generator::group_function(Scope& scope) {
  Block steps;
  if (random_.percent(70)) steps.push_back(divergence(scope));
  for (int calls = random_.between(1, 2); calls > 0; --calls) {
    if (!features_.sub_group_functions || (features_.work_group_functions && random_.percent(40)))
      steps.push_back(group_call_for(scope, Reach::work_group));
    else if (!scope.tile && random_.percent(10))
      steps.push_back(sub_group_exchange(scope));
    else if (random_.percent(30))
      append(steps, {essential(group_call({Reach::sub_group, GroupOp::converge})), non_uniform_branch(scope, 1)});
    else
      steps.push_back(group_call_for(scope, Reach::sub_group));
  }
  return when(nullptr, steps);
}

Stmt Generator::group_call_for(const Scope& scope, Reach reach) {
  std::vector<Stmt (Generator::*)(const Scope&, Reach)> families{&Generator::vote, &Generator::broadcast};
  if (reach != Reach::active) families.insert(families.end(), 3, &Generator::reduction);
  if (reach != Reach::work_group)
    families.insert(families.end(), {&Generator::ballot, &Generator::ballot, &Generator::shuffle, &Generator::shuffle});
  return (this->*random_.pick(families))(scope, reach);
}

Type Generator::group_type(Reach reach) {
  const Type type = number_type().with_lanes(1);
  return reach == Reach::work_group && type.is_promoted() ? kUint : type;
}

Stmt Generator::vote(const Scope& scope, Reach reach) {
  const Expr result = declare(scope, "vote", integer(kInt, 0));
  Stmt call = group_call({reach, random_.pick({GroupOp::all, GroupOp::any})}, result, {test(scope, 1)});
  if (reach != Reach::work_group && random_.percent(25))
    call = group_call({reach, GroupOp::elect}, result);
  else if (reach == Reach::active && random_.percent(35))
    call = group_call({reach, GroupOp::all_equal}, result, {adapt(group_type(reach), bounded(scope, 1).value)});
  return when(nullptr, {call, fold(scope.trail, result)});
}

Stmt Generator::reduction(const Scope& scope, Reach reach) {
  const GroupOp op = random_.pick({GroupOp::reduce, GroupOp::reduce, GroupOp::scan_inclusive, GroupOp::scan_exclusive});
  if (!scope.rounded.empty() && random_.percent(50)) {
    const Expr place = random_.pick(scope.rounded), total = declare(scope, "total", real(place->type.with_lanes(1), 0));
    const Expr value = place->type.lanes == 1 ? rounded_expression(scope, place->type, 1) : swizzle(place, {0});
    return when(nullptr, {group_call({reach, op}, total, {value}), store_rounded(place, convert(place->type, total))});
  }
  const Op combine = random_.pick({Op::add, Op::add, Op::min, Op::max});
  Type type = group_type(reach);
  if (combine == Op::add && type.is_signed() && type.is_promoted()) type = type.as_integer(false);
  // Small numbers, where a sum in some order could overflow or round.
  const bool is_small = type.is_float() || (combine == Op::add && type.is_signed());
  const Expr value = convert(type, expression(scope, is_small ? Type{Scalar::i8} : type, 1));
  const Expr result = declare(scope, "total", constant(type));
  return when(nullptr, {group_call({reach, op, combine}, result, {value}), fold(scope.trail, result)});
}

Stmt Generator::broadcast(const Scope& scope, Reach reach) {
  const bool from_first = reach != Reach::work_group && random_.percent(30);
  const Type type = reach == Reach::work_group || from_first ? group_type(reach) : number_type();
  const Expr result = declare(scope, "sent", constant(type));
  Stmt call = group_call({reach, GroupOp::broadcast}, result, {expression(scope, type, 1)});
  Block steps;
  if (from_first) {
    call.function.op = GroupOp::broadcast_first;
  } else if (reach == Reach::work_group) {
    for (int d = 0; d < program_.range.dimensions; ++d)
      call.arguments.push_back(
          convert(kUlong, index(scope.uniform_part(), static_cast<int64_t>(program_.range.local[d]), 1)));
  } else if (reach == Reach::sub_group) {
    const Expr any = convert(kUint, bounded(scope.uniform_part(), 1).value);
    call.arguments.push_back(binary(Op::remainder, any, query(Op::sub_group_size)));
  } else {
    call.arguments.push_back(declare(scope, "sender", integer(kUint, 0)));
    steps.push_back(group_call({reach, random_.pick({GroupOp::find_lsb, GroupOp::find_msb})}, call.arguments.back(),
                               {integer(kInt, 1)}));
  }
  append(steps, {call, fold(scope.trail, result)});
  return when(nullptr, steps);
}

Stmt Generator::ballot(const Scope& scope, Reach reach) {
  const Expr result = declare(scope, "votes", integer(kUint, 0));
  const Expr predicate = random_.percent(25) ? integer(kInt, 1) : test(scope, 1);
  const GroupOp op = random_.percent(35) ? GroupOp::ballot
                                         : static_cast<GroupOp>(random_.between(static_cast<int>(GroupOp::ballot),
                                                                                static_cast<int>(GroupOp::lt_mask)));
  if (op >= GroupOp::eq_mask) return when(nullptr, {group_call({reach, op}, result), fold(scope.trail, result)});
  // An empty ballot has no lowest or highest bit.
  const Expr is_defined = op >= GroupOp::find_lsb ? predicate : nullptr;
  return when(nullptr, {group_call({reach, op}, result, {predicate}), when(is_defined, {fold(scope.trail, result)})});
}

/// The result is used only where it came from a work-item that took part.
Stmt Generator::shuffle(const Scope& scope, Reach reach) {
  const GroupOp op = random_.pick({GroupOp::shuffle, GroupOp::shuffle_xor, GroupOp::shuffle_up, GroupOp::shuffle_down});
  const Type type = group_type(reach);
  const Expr result = declare(scope, "moved", constant(type));
  const Expr argument = convert(kUint, index(random_.percent(60) ? scope.uniform_part() : scope, 16, 1));
  const Op step = op == GroupOp::shuffle_xor ? Op::bit_xor : op == GroupOp::shuffle_up ? Op::subtract : Op::add;
  const Expr source = op == GroupOp::shuffle ? argument : binary(step, lane(), argument);
  Expr took_part = binary(Op::less, source, query(Op::sub_group_size));
  Block steps{group_call({reach, op}, result, {expression(scope, type, 1), argument})};
  if (reach == Reach::active) {
    const Expr active = declare(scope, "active", integer(kUint, 0));
    steps.push_back(group_call({reach, GroupOp::ballot}, active, {integer(kInt, 1)}));
    took_part = both(took_part, binary(Op::bit_and, binary(Op::shift_right, active, source), 1));
  }
  steps.push_back(when(took_part, {fold(scope.trail, result)}));
  return when(nullptr, steps);
}

/// The condition is one comparison, since after `a || b` nothing says that both ways into the branch have joined.
Stmt Generator::non_uniform_branch(const Scope& scope, int depth) {
  const auto side = [&] {
    Block steps{group_call_for(scope, Reach::active)};
    if (depth > 0 && random_.percent(25)) steps.push_back(non_uniform_branch(scope, depth - 1));
    if (random_.percent(30)) steps.push_back(group_call_for(scope, Reach::active));
    return steps;
  };
  const Expr key = random_.percent(50) ? lane() : binary(Op::add, scope.trail, lane());
  const Expr condition = random_.percent(50)
                             ? binary(Op::less, binary(Op::bit_and, key, 15), random_.between(1, 15))
                             : binary(Op::equal, binary(Op::remainder, key, random_.between(2, 5)), random_.below(2));
  return {Kind::branch, condition, side(), random_.percent(40) ? side() : Block{}};
}

/// A branch or a loop that sub-groups take in their own ways, each as a whole.
Stmt Generator::sub_group_section(Scope& scope) {
  Scope inner = scope.apart().nested();
  const Block body{divergence(inner), group_call_for(inner, Reach::sub_group)};
  const Expr key = binary(Op::add, query(Op::sub_group_id), query(Op::num_sub_groups));
  if (random_.percent(50)) return when(binary(Op::bit_and, key, random_.between(1, 3)), body);
  const Expr i = declare(scope, "i", integer(kUint, 0));
  return when(nullptr,
              {store(i, integer(kUint, 0)), count_while(i, binary(Op::less, i, binary(Op::remainder, key, 3)), body)});
}

/// The work-items of a sub-group pass values through memory, with no barrier for the whole group.
Stmt Generator::sub_group_exchange(const Scope& scope) {
  const Array tile = new_tile(scope);
  const Stmt fence = group_barrier(tile.base->type.space, Reach::sub_group);
  const Expr own = convert(kUint, scope.local_id);
  const Expr other = binary(Op::remainder, convert(kUint, bounded(scope, 1).value), query(Op::sub_group_size));
  const Expr taken = element(tile.base, binary(Op::add, binary(Op::subtract, own, lane()), other));
  return when(nullptr, {store(element(tile.base, own), whole_value(scope, tile.type(), 1)), fence,
                        fold(scope.trail, number_within(scope, taken, 0)), fence});
}

}  // namespace claro::differential
