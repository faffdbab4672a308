// Small kernels like those of linear algebra: guards on the ids, an id cut into row and column, and walks along rows.

#include "differential/generator/generator.h"

namespace claro::differential {

Block Generator::small_kernel(Scope& scope) {
  scope.trail = declare(scope, "trail", integer(kUint, 1));
  scope.variables.push_back(scope.trail);
  Block body;
  if (random_.percent(70)) body.push_back(matrix_product(scope));
  if (random_.percent(30)) body.push_back(sweep(scope));
  if (random_.percent(20)) body.push_back(run_of_positions(scope));
  if (body.empty() || random_.percent(15)) {
    const int row = random_.between(1, 200);
    const Expr length = size_argument("length", row);
    const Expr table = name(argument("table", kUint, static_cast<int>(id_limit_), Space::in_global));
    for (const Op op : {Op::divide, Op::remainder})
      body.push_back(fold(scope.trail, element(table, binary(op, scope.global_id, length))));
    const Expr column = binary(Op::remainder, scope.global_id, length);
    const Expr before = choose(binary(Op::equal, column, 0), scope.global_id, binary(Op::subtract, column, 1));
    body.push_back(fold(scope.trail, element(table, before)));
  }
  while (budget_ > 0) body.push_back(statement(scope));
  body.push_back(store(result_, scope.trail));
  const Range& range = program_.range;
  for (int guards = random_.below(4); guards > 0; --guards) {
    const int d = random_.below(2);
    const auto extent = static_cast<int64_t>(range.offset[d] + range.global[d]);
    body = {when(bound_test(convert(index_type(), query(Op::global_id, d)), extent), std::move(body))};
  }
  return body;
}

Expr Generator::bound_test(const Expr& id, int64_t limit) {
  const Op op = random_.pick({Op::less, Op::less, Op::less_equal, Op::unequal, Op::greater, Op::greater_equal});
  const int64_t near_edge = random_.below(random_.percent(35) ? limit : std::min<int64_t>(limit, 6));
  const int64_t bound = op == Op::less || op == Op::less_equal ? limit - near_edge : near_edge;
  // Backwards, and where it is unsigned across the end of its type.
  if (random_.percent(15))
    return binary(op, binary(Op::subtract, size_argument("last", limit - 1 - near_edge), id),
                  size_argument("bound", bound));
  return binary(op, id, size_argument("bound", bound));
}

Stmt Generator::matrix_product(Scope& scope) {
  const Range& range = program_.range;
  const int count = random_.between(1, 11), width = static_cast<int>(range.offset[0] + range.global[0]),
            height = static_cast<int>(range.offset[1] + range.global[1]);
  const Expr a = name(argument("a", kUint, height * count, Space::in_global)),
             b = name(argument("b", kUint, width * count, Space::in_global));
  const Expr x = convert(kInt, query(Op::global_id, 0)), y = convert(kInt, query(Op::global_id, 1));
  const Expr depth = size_argument("depth", count), k = declare(scope, "k", integer(kInt, 0));
  const auto at = [](const Expr& row, const Expr& pitch, const Expr& column) {
    return binary(Op::add, binary(Op::multiply, row, pitch), column);
  };
  const Expr other = element(b, random_.percent(50) ? at(x, depth, k) : at(k, size_argument("pitch", width), x));
  return count_while(
      k, binary(Op::less, k, depth),
      {store(scope.trail, binary(Op::add, scope.trail, binary(Op::multiply, element(a, at(y, depth, k)), other)))});
}

/// Each step along a row of the work-item's own uses what the step before has stored, or has loaded.
Stmt Generator::sweep(Scope& scope) {
  const bool has_fixed_length = random_.percent(30);
  const int count = has_fixed_length ? random_.between(65, 80) : random_.between(2, 11),
            distance = random_.pick({1, 1, 2});
  const int pitch = count + distance;
  const Expr rows = name(argument("rows", kUint, static_cast<int>(id_limit_) * pitch, Space::in_global));
  const Expr first = binary(Op::multiply, convert(kInt, scope.global_id), size_argument("pitch", pitch));
  const Expr k = declare(scope, "k", integer(kInt, 0));
  const bool is_backward = random_.percent(50);
  const auto at = [&](int ahead) {
    const Expr steps = binary(Op::add, k, ahead);
    return element(rows, is_backward ? binary(Op::subtract, binary(Op::add, first, pitch - 1), steps)
                                     : binary(Op::add, first, steps));
  };
  return count_while(
      k, binary(Op::less, k, has_fixed_length ? integer(kInt, count) : size_argument("steps", count)),
      {store(at(random_.pick({0, distance})), binary(Op::add, at(distance), binary(Op::multiply, at(0), 3)))});
}

/// Each work-item fills a run of neighbouring positions. Mostly no step needs what another has done.
Stmt Generator::run_of_positions(Scope& scope) {
  const int run = random_.pick({4, 7, 16, 16, 19, 35}), words = random_.pick({1, 1, 2});
  const int positions = static_cast<int>(id_limit_) * run, neighbour = random_.pick({0, 0, 0, 0, -1, 1});
  const Type type = random_.pick({kUint, kUint, kUchar, kUlong});
  const Expr out = name(argument("run", type, positions * words, Space::in_global)),
             in = name(argument("source", type, positions, Space::in_global));
  const Expr at = declare(scope, "at", integer(kInt, 0)), k = declare(scope, "k", integer(kInt, 0)),
             sum = declare(scope, "sum", integer(kUint, 0));
  const auto read = [&](int ahead, const Expr& more) {
    const Expr position = binary(Op::add, binary(Op::add, at, ahead), more);
    return convert(kUint, element(in, binary(Op::min, position, positions - 1)));
  };
  const auto own = [&](int distance) {
    return element(out,
                   binary(Op::add, binary(Op::multiply, binary(Op::add, at, distance), words), random_.below(words)));
  };

  Scope inner = scope.apart();
  inner.bounded.push_back({at, positions});
  Block step{store(sum, expression(inner, kUint, 1))};
  for (int reads = random_.between(1, 4); reads > 0; --reads) step.push_back(fold(sum, read(reads, integer(kInt, 0))));
  if (random_.percent(30))
    append(step, {store(k, integer(kInt, 0)),
                  {.kind = Kind::for_loop,
                   .value = binary(Op::less, k, index(inner, kMostTrips, 1)),
                   .body = {fold(sum, read(0, k))},
                   .step = assign(k, binary(Op::add, k, 1))}});
  if (neighbour != 0 || random_.percent(40)) step.push_back(fold(sum, convert(kUint, own(neighbour))));
  step.push_back(
      when(random_.percent(30) ? binary(Op::bit_and, sum, 2) : nullptr, {store(own(0), convert(type, sum))}));

  const Expr length = random_.percent(70) ? integer(kInt, run) : convert(kInt, size_argument("run", run));
  const Expr start = binary(Op::multiply, convert(kInt, scope.global_id), length);
  const Expr first = binary(Op::add, start, neighbour < 0);
  Expr end = binary(Op::subtract, binary(Op::add, start, length), neighbour > 0);
  if (random_.percent(50)) end = binary(Op::min, end, size_argument("last", positions - random_.below(run)));
  const bool is_backward = random_.percent(25);
  return when(nullptr, {store(at, is_backward ? binary(Op::subtract, end, 1) : first),
                        {.kind = Kind::for_loop,
                         .value = is_backward ? binary(Op::greater_equal, at, first) : binary(Op::less, at, end),
                         .body = std::move(step),
                         .step = assign(at, binary(is_backward ? Op::subtract : Op::add, at, 1))}});
}

/// More sums than registers, which take turns, as in a tile of a product. A pointer walks their factors.
Stmt Generator::many_sums(Scope& scope) {
  constexpr int kTurns = 3;
  const int steps = random_.between(2, 4), ids = static_cast<int>(id_limit_);
  const Expr factors = name(argument("factors", kUint, ids * steps * (kTurns + 1), Space::in_global));
  Variable& pointer = new_variable("p", factors->type);
  pointer.initializer = {advance(factors, convert(kInt, scope.global_id))};
  std::vector<Expr> sums(random_.between(10, 20));
  for (Expr& sum : sums) sum = declare(scope, "sum", constant(kUint));

  Block turn;
  const bool meets = scope.together && features_.barriers;
  if (meets) turn.push_back(barrier(scope));
  for (int step = 0; step < steps; ++step)
    for (const Expr& sum : sums)
      turn.push_back(store(sum, binary(Op::bit_xor, binary(Op::multiply, sum, 2 * random_.between(1, 99) + 1),
                                       element(name(pointer), integer(kInt, step * ids)))));
  turn.push_back(store(name(pointer), advance(name(pointer), size_argument("ahead", steps * ids))));
  if (meets && random_.percent(70)) turn.push_back(barrier(scope));

  const Expr k = declare(scope, "k", integer(kInt, 0));
  Block body{count_while(k, binary(Op::less, k, size_argument("turns", kTurns)), turn)};
  for (const Expr& sum : sums) body.push_back(fold(scope.trail, sum));
  return {.kind = Kind::block, .body = std::move(body), .declared = &pointer};
}

}  // namespace claro::differential
