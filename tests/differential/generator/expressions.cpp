// Expressions and conditions. Expressions have no side effects, so one may be used twice.

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

/// Between integer types of one width it keeps the bits.
Expr with_sign(bool is_signed, const Expr& value) { return convert(value->type.as_integer(is_signed), value); }

Op comparison(Random& random) {
  return random.pick({Op::equal, Op::unequal, Op::less, Op::less, Op::less_equal, Op::greater, Op::greater_equal});
}

}  // namespace

Expr Generator::constant(Type type) {
  return std::make_shared<const Node>(Node{.op = Op::literal, .type = type, .immediate = random_lane(type)});
}

Expr Generator::expression(const Scope& scope, Type type, int depth) {
  if (depth <= 0 || random_.percent(15)) return random_.percent(12) ? constant(type) : adapt(type, leaf(scope, depth));
  if (random_.percent(10)) return adapt(type, expression(scope, number_type(), depth - 1));
  if (random_.percent(10))
    return choose(test(scope, depth - 1), expression(scope, type, depth - 1), expression(scope, type, depth - 1));
  if (features_.vectors && random_.percent(type.lanes > 1 ? 35 : 8)) return vector_operation(scope, type, depth - 1);
  const Expr left = expression(scope, type, depth - 1);
  return type.is_float() ? float_operation(scope, left, depth - 1) : integer_operation(scope, left, depth - 1);
}

Expr Generator::leaf(const Scope& scope, int depth) {
  if (!scope.arrays.empty() && depth >= 0 && random_.percent(30)) return load(scope, depth - 1);
  if (!scope.variables.empty() && random_.percent(55)) return random_.pick(scope.variables);
  if (!scope.values.empty() && random_.percent(45)) return random_.pick(scope.values);
  if (!scope.uniforms.empty() && random_.percent(25)) return random_.pick(scope.uniforms);
  return random_.pick(scope.bounded).value;
}

/// Turns any number into one of `type`, staying within what that type holds exactly.
Expr Generator::adapt(Type type, Expr value) {
  if (const int lanes = value->type.lanes; lanes != type.lanes && lanes > 1) {
    std::vector<int> components(type.lanes);
    for (int& component : components) component = random_.below(lanes);
    value = swizzle(value, components);
  }
  const Type from = value->type;
  if (from.is_float() && (type.is_integer() || type.bits() < from.bits()))
    value = convert(from.as_integer(true), value);
  if (type.is_float() && value->type.is_integer() && value->type.bits() > 8)
    value = random_.percent(50) ? binary(Op::bit_and, value, 1023) : convert({Scalar::i8, from.lanes}, value);
  return convert(type, value);
}

Expr Generator::integer_operation(const Scope& scope, const Expr& left, int depth) {
  const Type type = left->type;
  const Expr right = random_.percent(25) ? constant(type) : expression(scope, type, depth);
  if (features_.division && random_.percent(20)) return division(scope, left, right);
  if (features_.built_ins && random_.percent(20)) {
    if (random_.percent(25)) return node(random_.pick({Op::popcount, Op::clz}), type, {left});
    return binary(random_.pick({Op::min, Op::max, Op::rotate, Op::mul_hi}), left, right);
  }
  if (random_.percent(15)) {
    const Expr amount = random_.percent(50) ? integer(type, random_.below(type.bits())) : right;
    return binary(random_.pick({Op::shift_left, Op::shift_right}), left, amount);
  }
  if (random_.percent(30))
    return binary(random_.pick({Op::bit_and, Op::bit_or, Op::bit_xor, Op::bit_xor}), left, right);

  const Op op = random_.pick({Op::add, Op::add, Op::subtract, Op::multiply});
  if (!type.is_signed() || type.is_promoted()) return binary(op, left, right);
  if (random_.percent(60)) return with_sign(true, binary(op, with_sign(false, left), right));
  const int headroom = op == Op::multiply ? type.bits() / 2 : 1;
  return binary(op, binary(Op::shift_right, left, headroom), binary(Op::shift_right, right, headroom));
}

Expr Generator::division(const Scope& scope, const Expr& left, const Expr& right) {
  const Op op = random_.pick({Op::divide, Op::remainder});
  if (random_.percent(30)) return binary(op, left, random_.pick({2, 3, 7, 8, 10, 100, -2, -5}));
  if (left->type.lanes > 1 || random_.percent(30))
    return binary(op, left, binary(Op::add, binary(Op::bit_and, right, 63), 1));
  // The work-items that skip the division hold the divisors that would trap.
  return choose(binary(Op::greater, right, 0), binary(op, left, right), expression(scope, left->type, 0));
}

Expr Generator::float_operation(const Scope& scope, const Expr& left, int depth) {
  const Type type = left->type;
  if (random_.percent(20))
    return node(features_.built_ins ? random_.pick({Op::fabs, Op::floor}) : Op::negate, type, {left});
  if (random_.percent(55)) return binary(random_.pick({Op::add, Op::subtract}), left, expression(scope, type, depth));
  const Expr whole = convert(type, expression(scope, {Scalar::i8, type.lanes}, depth));
  const Expr fraction = binary(Op::multiply, convert(type, binary(Op::bit_and, expression(scope, kInt, 0), 15)),
                               real(type, random_.between(-6, 6) / 4.0));
  if (features_.built_ins && random_.percent(40)) return node(Op::fma, type, {whole, fraction, left});
  return binary(Op::add, binary(Op::multiply, whole, fraction), left);
}

Expr Generator::vector_operation(const Scope& scope, Type type, int depth) {
  if (type.is_integer() && type.lanes != 3 && random_.percent(type.lanes == 1 ? 100 : 25)) {
    Type from{static_cast<Scalar>(random_.below(10))};
    from.lanes = type.size() / from.lane_size();
    if (from.lanes >= 1 && from.lanes <= 16 && from != type && (features_.floats || from.is_integer()))
      return node(Op::reinterpret, type, {expression(scope, from, depth)});
  }
  if (type.lanes == 1) return adapt(type, expression(scope, type.with_lanes(random_.between(2, 4)), depth));
  if (random_.percent(40)) {
    const Expr left = expression(scope, type, depth), right = expression(scope, type, 0);
    const Expr mask = binary(comparison(random_), left, right);
    return random_.percent(30) ? convert(type, mask)
                               : node(Op::select, type, {expression(scope, type, 0), right, mask});
  }
  std::vector<Expr> parts;
  for (int missing = type.lanes; missing > 0; missing -= parts.back()->type.lanes) {
    const int lanes = type.lanes > 4 ? type.lanes / 2 : random_.between(1, std::min(missing, type.lanes - 1));
    parts.push_back(expression(scope, type.with_lanes(lanes), 0));
  }
  return node(Op::vector, type, parts);
}

/// A new value for `old`, which most often depends on it so that earlier faults stay visible.
Expr Generator::update(const Scope& scope, const Expr& old) {
  const Type type = old->type;
  if (random_.percent(25)) return expression(scope, type);
  if (type.is_float()) return float_operation(scope, old, 1);
  if (random_.percent(30)) return integer_operation(scope, old, 1);
  if (random_.percent(40)) return binary(Op::bit_xor, old, expression(scope, type));
  return convert(type, binary(Op::add, with_sign(false, old), expression(scope, type)));
}

Expr Generator::test(const Scope& scope, int depth) {
  if (depth > 0 && random_.percent(25))
    return node(random_.pick({Op::logical_and, Op::logical_or}), kInt,
                {test(scope, depth - 1), test(scope, depth - 1)});
  if (depth > 0 && random_.percent(5)) return node(Op::logical_not, kInt, {test(scope, depth - 1)});
  if (random_.percent(45)) {
    const Bounded left = bounded(scope, depth);
    const Expr right =
        random_.percent(25) ? random_.pick(scope.bounded).value : integer(kInt, random_.below(left.limit));
    return binary(comparison(random_), left.value, right);
  }
  if (random_.percent(45))
    return binary(Op::bit_and, expression(scope, kInt, depth - 1), random_.pick({1, 1, 2, 3, 4, 8}));
  const Type type = number_type();
  const Expr outcome = binary(comparison(random_), expression(scope, type, depth - 1), expression(scope, type, 0));
  return type.lanes == 1 ? outcome : node(Op::any, kInt, {outcome});
}

Expr Generator::condition(const Scope& scope) {
  if (scope.together && random_.percent(30))
    return binary(random_.pick({Op::less, Op::unequal}), disguised_uniform(scope), random_.between(1, 3));
  if (scope.together || random_.percent(features_.uniform_percent)) return test(scope.uniform_part(), 1);
  if (random_.percent(88)) return test(scope, 2);
  const Expr side_effect = assign(scope.trail, binary(Op::add, scope.trail, expression(scope, kUint, 0)));
  return node(random_.pick({Op::logical_and, Op::logical_or}), kInt,
              {test(scope, 1), binary(Op::bit_and, side_effect, 1)});
}

/// A value below 4 that is the same throughout a group, though computed from ids.
Expr Generator::disguised_uniform(const Scope& scope) {
  if (scope.function == &program_.kernel && random_.percent(60)) return element(group_constant_, scope.global_id);
  const int d = random_.below(program_.range.dimensions);
  const Expr from_start = binary(Op::subtract, query(Op::global_id, d), query(Op::global_offset, d));
  return convert(kInt, binary(Op::bit_and, binary(Op::divide, from_start, query(Op::local_size, d)), 3));
}

}  // namespace claro::differential
