// Indices, loads, stores and pointers. Interval arithmetic keeps them in bounds, so most need no mask or clamp and
// keep the shape that a vectorizer tries to recognise.

#include <algorithm>
#include <bit>

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

constexpr int64_t kLargestFactor = 1 << 14;

std::vector<Array> arrays_where(const Scope& scope, const std::function<bool(const Array&)>& wanted) {
  std::vector<Array> arrays = scope.arrays;
  std::erase_if(arrays, std::not_fn(wanted));
  return arrays;
}

int64_t power_of_two_in(int64_t count) { return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(count))); }

}  // namespace

Type Generator::index_type() { return random_.pick({kInt, kInt, kInt, kUint, kUint, kUlong, kUlong, kLong}); }

Bounded Generator::bounded(const Scope& scope, int depth) {
  enum Form { plus, minus, sum, scaled, product, reversed, masked, halved, divided, modulo, wrapped, data, form_count };
  if (depth <= 0 || random_.percent(35)) {
    // The newest entries are the counters of the enclosing loops.
    const Bounded id = random_.percent(20) ? scope.bounded.back() : random_.pick(scope.bounded);
    const bool retype = id.value->type.is_promoted() || random_.percent(15);
    return {retype ? convert(index_type(), id.value) : id.value, id.limit};
  }
  const auto [x, limit, uniform] = bounded(scope, depth - 1);
  if (limit > kLargestFactor) return {x, limit};
  const int small = random_.between(2, 7);
  switch (random_.below(form_count)) {
    case plus:
      return {binary(Op::add, x, small - 1), limit + small - 1};
    case minus:
      return {binary(Op::max, binary(Op::subtract, convert(kInt, x), small - 1), 0), limit};
    case sum: {
      const Bounded other = bounded(scope, 0);
      return {binary(Op::add, x, other.value), limit + other.limit - 1};
    }
    case scaled:
      return {binary(Op::multiply, x, small), (limit - 1) * small + 1};
    case product: {
      const Bounded other = bounded(scope, 0);
      return {binary(Op::multiply, x, other.value), (limit - 1) * (other.limit - 1) + 1};
    }
    case reversed:
      return {binary(Op::subtract, integer(x->type, limit - 1), x), limit};
    case masked: {
      const int64_t mask = random_.pick({1, 3, 7, 15, 31, 63, 6, ~1, ~3, ~15});
      return {binary(Op::bit_and, x, mask), mask < 0 ? limit : std::min(limit, mask + 1)};
    }
    case halved:
      return {binary(Op::shift_right, x, small - 1), ((limit - 1) >> (small - 1)) + 1};
    case divided:
      return {binary(Op::divide, x, small), (limit - 1) / small + 1};
    case modulo: {
      const int64_t divisor = random_.pick({small, 8, 16, 33});
      return {binary(Op::remainder, x, divisor), std::min(limit, divisor)};
    }
    case wrapped:
      return {convert(x->type, convert(kUchar, binary(Op::add, x, random_.between(200, 255)))), 256};
    default: {
      const int64_t mask = random_.pick({1, 3, 7, 63});
      return {binary(Op::bit_and, expression(scope, index_type(), depth - 2), mask), mask + 1};
    }
  }
}

Expr Generator::index(const Scope& scope, int64_t count, int depth) {
  if (count == 1 || random_.percent(8)) return integer(kInt, random_.below(count));
  Bounded candidate = bounded(scope, depth);
  if (candidate.limit > count) candidate = bounded(scope, depth);
  if (candidate.limit <= count) return candidate.value;
  if (random_.percent(35)) return binary(Op::min, candidate.value, count - 1);
  if (random_.percent(50)) return binary(Op::remainder, candidate.value, count);
  return binary(Op::bit_and, candidate.value, power_of_two_in(count) - 1);
}

/// The array itself or, now and then, its bytes as integers of another width.
Array Generator::view(const Array& array) {
  const Type from = array.type(), to{static_cast<Scalar>(random_.below(8))};
  const bool aligned = to.size() <= from.size() || (array.base->op == Op::variable && array.base->variable->count > 0 &&
                                                    array.base->type.space == Space::in_private);
  const int count = array.count * from.size() / to.size();
  if (!features_.casts || !from.is_integer() || from.lanes == 3 || !aligned || count == 0 || random_.percent(55))
    return array;
  const Type pointer = to.pointer(array.base->type.space, array.base->type.read_only);
  return {node(Op::convert, pointer, {array.base}), count, array.writable, array.uniform};
}

Expr Generator::number_within(const Scope& scope, const Expr& place, int depth) {
  if (!place->type.layout) return place;
  const int position = random_.below(std::ssize(place->type.layout->fields));
  const int count = place->type.layout->fields[position].count;
  return count ? element(member(place, position), index(scope, count, depth)) : member(place, position);
}

Expr Generator::load(const Scope& scope, int depth) {
  const Array array = view(random_.percent(30) ? scope.arrays.back() : random_.pick(scope.arrays));
  const int lanes = random_.pick({2, 3, 4, 8});
  if (features_.vectors && array.type().is_number() && array.type().lanes == 1 && array.count >= lanes &&
      random_.percent(30))
    return node(Op::vload, array.type().with_lanes(lanes), {index(scope, array.count / lanes, 1), array.base});
  if (random_.percent(20)) return guarded_load(scope, array, depth);
  // An index may hold another load only while depth is left.
  return number_within(scope, element(array.base, index(scope, array.count, depth >= 0 ? 2 : 1)), 0);
}

/// `i >= k && i - k < count ? a[i - k] : other`, where the address of an idle work-item is far out of bounds.
Expr Generator::guarded_load(const Scope& scope, const Array& array, int depth) {
  const Bounded position = bounded(scope, depth >= 0 ? 1 : 0);
  const Expr i = random_.percent(60) ? convert(kUint, position.value) : position.value;
  const int shift = random_.between(1, 3);
  const Expr shifted = binary(Op::subtract, i, shift);
  Expr guard = binary(Op::greater_equal, i, shift);
  if (position.limit - shift > array.count) guard = both(guard, binary(Op::less, shifted, array.count));
  const Expr value = number_within(scope, element(array.base, shifted), 0);
  return choose(guard, value, constant(value->type));
}

/// In a kernel with structs, every function is passed at least one.
Expr Generator::any_record(const Scope& scope) {
  const Array source = random_.pick(arrays_where(scope, [](const Array& each) { return each.type().layout; }));
  return element(source.base, index(scope, source.count));
}

Expr Generator::whole_value(const Scope& scope, Type type, int depth) {
  return type.layout ? any_record(scope) : expression(scope, type, depth);
}

/// Changes `place`, or a part of it.
Stmt Generator::write(const Scope& scope, const Expr& place) {
  if (place->type.layout && random_.percent(50)) return store(place, any_record(scope));
  Expr target = number_within(scope, place, 1);
  if (const int lanes = target->type.lanes; lanes > 1 && random_.percent(35)) {
    std::vector<int> components(lanes);
    for (int i = 0; i < lanes; ++i) components[i] = i;
    random_.shuffle(components);
    components.resize(random_.between(1, std::min(lanes, 4)));
    target = swizzle(target, components);
  }
  return store(target, update(scope, target));
}

Stmt Generator::array_store(Scope& scope) {
  const std::vector<Array> writable = arrays_where(scope, [](const Array& each) { return each.writable; });
  if (writable.empty()) return assignment(scope);
  const Array array = view(random_.percent(40) ? writable.back() : random_.pick(writable));
  const Type vector = array.type().with_lanes(random_.pick({2, 3, 4}));
  if (features_.vectors && array.type().is_number() && array.type().lanes == 1 && array.count >= vector.lanes &&
      random_.percent(35))
    return evaluate(
        node(Op::vstore, vector, {expression(scope, vector), index(scope, array.count / vector.lanes), array.base}));
  return write(scope, element(array.base, index(scope, array.count)));
}

Stmt Generator::slot_store(Scope& scope) {
  const Slots own = random_.pick(scope.slots);
  Expr position = own.first;
  if (own.count > 1) position = binary(Op::add, position, binary(Op::multiply, index(scope, own.count), own.step));
  return when(own.guard, {write(scope, element(own.base, position))});
}

Stmt Generator::pointer_choice(Scope& scope) {
  Scope inner = scope.nested();
  Scope candidates = scope;
  for (const Expr& variable : scope.variables) candidates.arrays.push_back({address(variable), 1, true});
  const Array first = random_.pick(candidates.arrays);
  const Array second =
      random_.pick(arrays_where(candidates, [&](const Array& each) { return each.base->type == first.base->type; }));
  const int window = random_.between(1, std::min(first.count, second.count));
  const auto into = [&](const Array& array) { return advance(array.base, index(scope, array.count - window + 1)); };

  Variable& pointer = new_variable("p", first.base->type);
  pointer.initializer = {choose(test(scope, 1), into(first), into(second))};
  inner.arrays.push_back({name(pointer), window, first.writable && second.writable});
  Block body = block(inner);
  if (random_.percent(40)) body.push_back(when(test(scope, 1), {store(name(pointer), into(second))}));
  const Expr used = number_within(scope, element(name(pointer), index(scope, window)), 0);
  body.push_back(store(scope.trail, binary(Op::add, scope.trail, adapt(kUint, used))));
  return {.kind = Kind::block, .body = body, .declared = &pointer};
}

Stmt Generator::pointer_walk(Scope& scope) {
  const std::vector<Array> roomy = arrays_where(scope, [](const Array& each) { return each.count > kMostTrips; });
  if (roomy.empty()) return loop(scope);
  const Array array = random_.pick(roomy);
  const int longest_step = random_.between(1, std::min((array.count - 1) / kMostTrips, 40));
  const int slack = array.count - longest_step * kMostTrips;
  const int window = random_.between(1, std::min(slack, 4));
  const Expr step = random_.percent(50) ? integer(kInt, longest_step) : index(scope, longest_step + 1, 1);

  Variable& storage = new_variable("p", array.base->type);
  storage.initializer = {advance(array.base, index(scope, slack - window + 1))};
  const Expr pointer = name(storage);
  Scope inner = scope;
  inner.arrays.push_back({pointer, window, array.writable});
  const Expr used = adapt(kUint, number_within(scope, element(pointer, integer(kInt, 0)), 0));
  const Stmt use = store(scope.trail, binary(Op::add, scope.trail, used));
  Block body{loop_starting_with(inner, {use, store(pointer, advance(pointer, step))}), use};
  return {.kind = Kind::block, .body = std::move(body), .declared = &storage};
}

}  // namespace claro::differential
