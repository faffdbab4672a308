// Atomics, locks and other loops that work-items leave at times of their own. No result shows who came first.

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

Expr cell(const Expr& base, int position) { return advance(base, integer(kInt, position)); }

Stmt add_atomically(const Expr& target, const Expr& value) {
  return evaluate(node(Op::atomic_add, value->type, {target, value}));
}

}  // namespace

Counters Generator::counters_in(const Expr& base, int count) {
  if (features_.retries && random_.percent(70))
    return {base, count, Op::atomic_cmpxchg, random_.pick({Op::add, Op::multiply, Op::bit_xor, Op::max})};
  return {base, count,
          random_.pick({Op::atomic_add, Op::atomic_add, Op::atomic_add, Op::atomic_sub, Op::atomic_and, Op::atomic_or,
                        Op::atomic_xor, Op::atomic_min, Op::atomic_max, Op::atomic_inc, Op::atomic_dec})};
}

void Generator::declare_atomics(Scope& scope) {
  const int count = random_.pick({1, 5, 64});
  if (features_.retries && !features_.relaxed_math && random_.percent(40)) {
    scope.counters.push_back(
        {name(zeroed_argument("sums", kUint, count + 2)), count, Op::atomic_cmpxchg, Op::add, true});
  } else if (features_.atomics || features_.retries) {
    const Type type = random_.pick({kInt, kInt, kUint, kUint, kLong, kUlong});
    scope.counters.push_back(counters_in(name(argument("counters", type, count + 2, Space::in_global)), count));
  }
  if (!features_.locks || (features_.barriers && random_.percent(50))) return;
  const int locks = random_.pick({1, 1, 3, 16});
  Variable &words = zeroed_argument("locks", kUint, locks + 1), &tallies = zeroed_argument("tallies", kUint, 2 * locks);
  words.restricted = tallies.restricted = false;
  tallies.under_lock = true;
  tallies.is_volatile = random_.percent(30);
  scope.locks = {name(words), name(tallies), locks};
}

Stmt Generator::atomic(Scope& scope) {
  const Counters counters = random_.percent(50) ? scope.counters.back() : random_.pick(scope.counters);
  const Type type = counters.base->type.pointee();
  // Who gets which ticket is open, but not their sum.
  if (random_.percent(counters.op == Op::atomic_cmpxchg ? 10 : 25))
    return add_atomically(cell(counters.base, counters.count + 1),
                          node(Op::atomic_inc, type, {cell(counters.base, counters.count)}));
  if (counters.op == Op::atomic_cmpxchg) return retry_loop(scope, counters);
  std::vector<Expr> operands{advance(counters.base, index(scope, counters.count))};
  if (counters.op != Op::atomic_inc && counters.op != Op::atomic_dec) operands.push_back(expression(scope, type, 1));
  return evaluate(node(counters.op, type, operands));
}

/// Nothing but additions reaches the bins, and nobody asks what they held.
Stmt Generator::histogram(Scope& scope) {
  const Type type = random_.pick({kInt, kUint, kUlong});
  const int count = random_.pick({1, 5, 300, static_cast<int>(id_limit_)});
  const Expr bins = name(argument("bins", type, count, Space::in_global));
  Block steps;
  for (int left = random_.between(1, 3); left > 0; --left) {
    const Expr bin = count == id_limit_ && random_.percent(60) ? scope.global_id : index(scope, count);
    const Op op = random_.pick({Op::atomic_add, Op::atomic_add, Op::atomic_sub});
    steps.push_back(when(random_.percent(40) ? test(scope, 1) : nullptr,
                         {evaluate(node(op, type, {advance(bins, bin), expression(scope, type, 1)}))}));
  }
  return when(nullptr, steps);
}

/// Swaps in a new value until no other work-item came between the read and the swap.
Stmt Generator::retry_loop(const Scope& scope, const Counters& counters) {
  const Type type = counters.base->type.pointee(), bits = type.as_integer(false);
  const Expr target = advance(counters.base, index(scope, counters.count));
  const Expr seen = declare(scope, "seen", integer(type, 0)), old = declare(scope, "old", integer(type, 0));
  Expr operand = expression(scope, bits, 1);
  if (counters.combine == Op::multiply) operand = binary(Op::bit_or, operand, 1);
  const Expr changed =
      counters.as_float
          ? node(Op::reinterpret, type,
                 {binary(Op::add, node(Op::reinterpret, kFloat, {old}), binary(Op::bit_and, operand, 15))})
          : convert(type, binary(counters.combine, convert(bits, old), operand));
  const Expr failed = binary(Op::unequal, assign(seen, node(Op::atomic_cmpxchg, type, {target, old, changed})), old);
  const Expr guess = random_.percent(70) ? node(Op::atomic_peek, type, {target}) : integer(type, 0);
  const Block again{essential(store(old, seen))};
  if (random_.percent(50)) return when(nullptr, {essential(store(seen, guess)), {Kind::do_loop, failed, again}});
  return when(nullptr, {essential(store(old, guess)), {Kind::while_loop, failed, again}});
}

/// Takes a lock, counts itself and adds the count that it found to `seen`. The sum of all `seen` is the same in any
/// order.
Stmt Generator::critical_section(const Scope& scope, const Locks& locks, const Expr& seen) {
  const Expr which = index(random_.percent(50) ? scope.uniform_part() : scope, locks.count, 1);
  const Expr word = advance(locks.words, which);
  const Expr holders = element(locks.tallies, which), sum = element(locks.tallies, binary(Op::add, which, locks.count));
  Block held{store(seen, binary(Op::add, seen, holders)), store(holders, binary(Op::add, holders, 1))};
  if (random_.percent(60)) held.push_back(store(sum, binary(Op::add, sum, expression(scope, kUint, 1))));
  if (!program_.c11_atomics) {
    const Stmt fence{.kind = Kind::fence, .fences_global = word->type.space == Space::in_global, .essential = true};
    held.insert(held.begin(), fence);
    held.push_back(fence);
  }
  held.push_back(essential(evaluate(node(Op::unlock, kUint, {word}))));

  const Expr is_taken = node(Op::try_lock, kUint, {word});
  if (random_.percent(50)) {
    held.insert(held.begin(), essential({Kind::while_loop, is_taken}));
    return when(nullptr, held);
  }
  const Expr done = declare(scope, "done", integer(kInt, 0));
  held.push_back(essential(store(done, integer(kInt, 1))));
  const Stmt attempt = essential(when(binary(Op::equal, is_taken, 0), held));
  return when(nullptr, {essential(store(done, integer(kInt, 0))),
                        {Kind::while_loop, node(Op::logical_not, kInt, {done}), {attempt}}});
}

Stmt Generator::global_lock(Scope& scope) {
  const Locks& locks = *scope.locks;
  const Expr seen = declare(scope, "seen", integer(kUint, 0));
  Block steps{essential(store(seen, integer(kUint, 0))),
              when(random_.percent(30) ? test(scope, 1) : nullptr, {critical_section(scope, locks, seen)})};
  if (scope.together && features_.barriers && random_.percent(60)) steps.push_back(barrier(scope));
  steps.push_back(essential(add_atomically(cell(locks.words, locks.count), seen)));
  return when(nullptr, steps);
}

Stmt Generator::local_lock(Scope& scope) {
  const int count = random_.pick({1, 1, 1, 3});
  Variable &words = local_array("locks", kUint, count + 1), &tallies = local_array("tallies", kUint, 2 * count);
  tallies.under_lock = true;
  tallies.is_volatile = random_.percent(20);
  const Locks locks{name(words), name(tallies), count};
  const Expr zero = integer(kUint, 0), seen = declare(scope, "seen", zero);
  const Stmt meet = group_barrier(Space::in_local);

  Block clear;
  for (const Variable* array : {&words, &tallies})
    for (int i = 0; i < array->count; ++i) clear.push_back(store(element(name(*array), integer(kInt, i)), zero));
  Block steps{when(binary(Op::equal, scope.local_id, 0), clear), store(seen, zero), meet};
  for (int turns = random_.pick({1, 1, 2}); turns > 0; --turns)
    steps.push_back(when(random_.percent(30) ? test(scope, 1) : nullptr, {critical_section(scope, locks, seen)}));
  if (features_.sub_group_functions && random_.percent(60)) steps.push_back(group_call_for(scope, Reach::sub_group));
  if (random_.percent(70)) steps.push_back(meet);
  append(steps, {add_atomically(cell(locks.words, count), seen), meet,
                 fold(scope.trail, element(locks.words, integer(kInt, count))),
                 fold(scope.trail, element(locks.tallies, index(scope, 2 * count, 1))), meet});
  return when(nullptr, steps);
}

/// One work-item in several counts in a cell of its own, while the rest have nothing to do.
Stmt Generator::leader_loop(Scope& scope) {
  const Expr own = advance(name(zeroed_argument("progress", kUint, static_cast<int>(id_limit_))), scope.global_id);
  const Expr rank = features_.sub_group_functions ? query(Op::sub_group_local_id)
                    : scope.local_id              ? scope.local_id
                                                  : binary(Op::bit_and, scope.global_id, 15);
  const Stmt count{Kind::while_loop, binary(Op::less, node(Op::atomic_inc, kUint, {own}), random_.between(1, 200))};
  return when(binary(Op::equal, rank, random_.pick({0, 0, 3})), {count});
}

/// A search through volatile memory, which the compiler must take for a loop that may be waiting.
Stmt Generator::volatile_walk(Scope& scope) {
  constexpr int kLength = 40;
  const Expr walked = name(argument("walked", kUint, kLength, Space::in_global));
  const Expr i = declare(scope, "i", integer(kInt, 0));
  const Expr value = node(Op::volatile_load, kUint, {advance(walked, i)});
  const Expr goes_on = both(binary(Op::less, i, index(scope, kLength + 1)), binary(Op::unequal, value, 7));
  return when(nullptr, {store(i, integer(kInt, 0)), count_while(i, goes_on, {fold(scope.trail, value)})});
}

}  // namespace claro::differential
