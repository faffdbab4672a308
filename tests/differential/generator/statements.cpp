// Assignments and control flow.

#include <algorithm>

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

constexpr int kDeepest = 5, kDeepestLoop = 3;

}  // namespace

Block Generator::block(Scope scope, int most) {
  Block statements;
  if (random_.percent(40))
    statements.push_back(
        store(scope.trail, binary(Op::add, binary(Op::multiply, scope.trail, 31), random_.between(1, 999))));
  for (int count = random_.between(1, most); count > 0 && (budget_ > 0 || statements.empty()); --count)
    statements.push_back(statement(scope));
  return statements;
}

Stmt Generator::statement(Scope& scope) {
  const Features& f = features_;
  const bool nests = --budget_ > 0 && scope.depth < kDeepest;
  const bool loops = nests && f.loops && scope.loops < kDeepestLoop;
  const bool meets = scope.together && f.barriers, in_kernel = scope.function == &program_.kernel;
  const bool calls_group = scope.together && (f.sub_group_functions || f.work_group_functions);
  const struct {
    bool possible;
    int weight;
    Writer write;
  } choices[] = {
      {true, scope.together ? 8 : 18, &Generator::assignment},
      {true, 8, &Generator::array_store},
      {!scope.slots.empty(), 8, &Generator::slot_store},
      {!scope.counters.empty(), 7, &Generator::atomic},
      {f.jumps && !scope.exits.empty(), scope.depth == 0 ? 2 : 14, &Generator::jump},
      {nests, 16, &Generator::branch},
      {nests, 2, &Generator::scoped_variable},
      {nests && f.switches, 6, &Generator::multiway},
      {nests && f.gotos, 5, &Generator::forward_goto},
      {nests && f.helpers, 7, &Generator::call},
      {nests && f.pointers && !scope.arrays.empty(), 6, &Generator::pointer_choice},
      {loops, 18, &Generator::loop},
      {loops && f.pointers, 5, &Generator::pointer_walk},
      {meets, 12, &Generator::barrier},
      {meets, 20, &Generator::exchange},
      {scope.together && !scope.uniforms.empty(), 4, &Generator::uniform_assignment},
      {scope.together && nests, 22, &Generator::diverge},
      {meets && loops, 6, &Generator::ragged_loop},
      {calls_group, 25, &Generator::group_function},
      {scope.together && nests && f.sub_group_functions, 6, &Generator::sub_group_section},
      {scope.locks.has_value(), 4, &Generator::global_lock},
      {meets && in_kernel && f.locks, 6, &Generator::local_lock},
      {in_kernel && f.retries, 2, &Generator::leader_loop},
      {in_kernel && f.retries, 2, &Generator::volatile_walk},
      {meets && f.overwrites, 15, &Generator::overwrite_in_group},
      {in_kernel && f.overwrites, 5, &Generator::overwrite_alone},
      {in_kernel && f.aliases, 8, &Generator::through_alias},
      {!scope.rounded.empty(), 25, &Generator::rounded_assignment},
  };
  int total = 0;
  for (const auto& choice : choices) total += choice.possible ? choice.weight : 0;
  int ticket = random_.below(total);
  const auto chosen =
      std::ranges::find_if(choices, [&](const auto& each) { return each.possible && (ticket -= each.weight) < 0; });
  return (this->*chosen->write)(scope);
}

Stmt Generator::assignment(Scope& scope) {
  const Expr variable = random_.pick(scope.variables);
  // A uniform value assigned by some work-items only is no longer uniform where they rejoin.
  if (random_.percent(15)) return store(variable, expression(scope.uniform_part(), variable->type, 1));
  return write(scope, variable);
}

Stmt Generator::scoped_variable(Scope& scope) {
  Scope inner = scope.nested();
  const Type type = number_type();
  Variable& variable = new_variable("t", type, features_.private_arrays ? random_.between(0, 5) : 0);
  variable.initializer = {expression(scope, type, 1)};
  if (variable.count)
    inner.arrays.push_back({name(variable), variable.count, true});
  else
    inner.variables.push_back(name(variable));
  Block body = block(inner);
  const Expr last = variable.count ? element(name(variable), index(scope, variable.count)) : name(variable);
  body.push_back(store(scope.trail, binary(Op::bit_xor, scope.trail, adapt(kUint, last))));
  return {.kind = Kind::block, .body = body, .declared = &variable};
}

Stmt Generator::branch(Scope& scope) {
  return {Kind::branch, condition(scope), block(scope.nested()), random_.percent(50) ? block(scope.nested()) : Block{}};
}

Stmt Generator::multiway(Scope& scope) {
  const int limit = random_.pick({3, 4, 8});
  const bool uniform = scope.together || random_.percent(features_.uniform_percent);
  Stmt result{Kind::multiway, index(uniform ? scope.uniform_part() : scope, limit)};
  if (scope.together && random_.percent(30)) result.value = disguised_uniform(scope);

  Block labels{{Kind::default_label}};
  for (int value = 0; value < limit; ++value) labels.push_back(numbered(Kind::case_label, value));
  random_.shuffle(labels);
  labels.resize(random_.between(2, std::min(limit + 1, 5)));

  Scope inner = scope.nested();
  inner.allow({Kind::break_out});
  for (const Stmt& label : labels) {
    result.body.push_back(label);
    if (random_.percent(15)) continue;
    append(result.body, block(inner, 2));
    if (random_.percent(70)) result.body.push_back({Kind::break_out});
  }
  return result;
}

Stmt Generator::jump(Scope& scope) {
  Block body;
  if (random_.percent(50)) body.push_back(assignment(scope));
  Stmt exit = random_.pick(scope.exits);
  if (exit.kind == Kind::return_now && scope.function->result)
    exit.value = adapt(scope.function->result->type, binary(Op::bit_xor, scope.trail, expression(scope, kUint, 0)));
  else if (exit.kind == Kind::return_now)
    body.push_back(store(result_, binary(Op::add, scope.trail, expression(scope, kUint, 0))));
  body.push_back(exit);
  // Two conditions, so that most work-items stay to run the rest.
  const bool leaves_kernel = exit.kind == Kind::return_now && !exit.value;
  return when(leaves_kernel ? both(condition(scope), condition(scope)) : condition(scope), body);
}

Stmt Generator::forward_goto(Scope& scope) {
  const int label = labels_++;
  Scope inner = scope.nested();
  inner.allow(numbered(Kind::go_to, label));
  Block body = block(inner, 2);
  body.push_back(when(condition(scope), {numbered(Kind::go_to, label)}));
  append(body, block(inner, 2));
  body.push_back(numbered(Kind::label, label));
  return when(nullptr, body);
}

Scope Generator::loop_scope(const Scope& scope, const Bounded& counter) {
  Scope inner = scope.nested();
  ++inner.loops;
  inner.bounded.push_back(counter);
  inner.allow({Kind::break_out});
  inner.allow({Kind::continue_loop});
  return inner;
}

Stmt Generator::loop(Scope& scope) { return loop_starting_with(scope, {}); }

/// Runs `first` at most kMostTrips times.
Stmt Generator::loop_starting_with(Scope& scope, Block first) {
  const bool uniform = scope.together || random_.percent(features_.uniform_percent + 15);
  Expr trips = index(uniform ? scope.uniform_part() : scope, kMostTrips, 1);
  if (scope.together && random_.percent(25)) trips = disguised_uniform(scope);
  if (random_.percent(60)) trips = binary(Op::add, trips, 1);

  const Expr i = declare(scope, "i", integer(random_.percent(12) ? kUchar : index_type(), 0));
  const Expr next = assign(i, binary(Op::add, i, 1));
  Block whole{store(i, integer(i->type, 0))};
  Stmt result{.kind = random_.pick({Kind::for_loop, Kind::for_loop, Kind::while_loop, Kind::do_loop}),
              .body = std::move(first)};
  if (result.kind == Kind::for_loop && random_.percent(25)) {
    whole = {store(i, trips)};
    result.value = binary(Op::greater, i, 0);
    result.step = assign(i, binary(Op::subtract, i, 1));
  } else if (result.kind == Kind::for_loop) {
    result.value = binary(Op::less, i, trips);
    result.step = random_.percent(80) ? next : assign(i, binary(Op::add, i, 2));
  } else {
    result.value = binary(result.kind == Kind::while_loop ? Op::less_equal : Op::less, next, trips);
  }

  const Scope inner = loop_scope(scope, {i, kMostTrips + 1, uniform});
  if (random_.percent(20)) result.value = both(result.value, condition(inner));
  append(result.body, block(inner));
  if (features_.gotos && random_.percent(25)) {
    // A second way in makes the loop irreducible. It needs a trip to make, or a countdown would wrap.
    const int label = labels_++;
    whole.push_back(when(both(binary(Op::greater, trips, 0), condition(scope)), {numbered(Kind::go_to, label)}));
    result.body.push_back(numbered(Kind::label, label));
    append(result.body, block(inner, 2));
    result.essential = true;
  }
  if (scope.together && random_.percent(30)) {
    // Past the body's last barrier, work-items are free to skip ahead one by one.
    Scope tail = inner.apart();
    tail.allow({Kind::continue_loop});
    result.body.push_back(jump(tail));
    append(result.body, block(tail, 1));
  }
  whole.push_back(result);
  scope.values.push_back(i);
  if (random_.percent(50)) whole.push_back(store(scope.trail, binary(Op::add, scope.trail, i)));
  return when(nullptr, whole);
}

}  // namespace claro::differential
