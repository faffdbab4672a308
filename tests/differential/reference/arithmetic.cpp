#include "differential/reference/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "differential/reference/reference.h"

namespace claro::differential {
namespace {

using Wide = __int128;

Wide widen(Type type, Component lane) { return type.is_signed() ? Wide{static_cast<int64_t>(lane)} : Wide{lane}; }

Component without_overflow(Type type, Wide exact) {
  const Component lane = wrap(type, static_cast<uint64_t>(exact));
  if (type.is_signed() && widen(type, lane) != exact) throw Undefined("signed overflow");
  return lane;
}

/// Results stay on a grid of sixteenths that the type holds exactly, so neither rounding nor contraction matters.
Component exactly(Type type, double value) {
  const double limit = type.scalar == Scalar::f32 ? 0x1p20 : 0x1p48;
  if (std::fabs(value) >= limit || std::trunc(value * 16) != value * 16) throw Undefined("a result may be rounded");
  return std::bit_cast<Component>(value);
}

bool compare(Op op, auto a, auto b) {
  switch (op) {
    case Op::equal:
      return a == b;
    case Op::unequal:
      return a != b;
    case Op::less:
      return a < b;
    case Op::less_equal:
      return a <= b;
    case Op::greater:
      return a > b;
    default:
      return a >= b;
  }
}

Component compute_float(Op op, Type type, double a, double b, double c) {
  if (is_comparison(op)) return compare(op, a, b);
  switch (op) {
    case Op::add:
      return exactly(type, a + b);
    case Op::subtract:
      return exactly(type, a - b);
    case Op::multiply:
      return exactly(type, a * b);
    case Op::fma:
      return exactly(type, std::bit_cast<double>(exactly(type, a * b)) + c);
    case Op::min:
    case Op::max:
      if (a == b && std::signbit(a) != std::signbit(b)) throw Undefined("either zero may be chosen");
      return exactly(type, op == Op::min ? std::min(a, b) : std::max(a, b));
    case Op::negate:
      return exactly(type, -a);
    case Op::fabs:
      return exactly(type, std::fabs(a));
    case Op::floor:
      return exactly(type, std::floor(a));
    default:
      throw std::logic_error("not a floating-point operation");
  }
}

Component compute_integer(Op op, Type type, Component a, Component b) {
  const Wide x = widen(type, a), y = widen(type, b);
  if (is_comparison(op)) return compare(op, x, y);
  const int bits = type.bits(), shift = static_cast<int>(b % bits);
  const uint64_t pattern = wrap(type.as_integer(false), a);
  const auto product = static_cast<Wide>(static_cast<unsigned __int128>(x) * static_cast<unsigned __int128>(y));
  switch (op) {
    case Op::add:
      return without_overflow(type, x + y);
    case Op::subtract:
      return without_overflow(type, x - y);
    case Op::multiply:
      return without_overflow(type, product);
    case Op::divide:
    case Op::remainder: {
      if (y == 0) throw Undefined("division by zero");
      const Component quotient = without_overflow(type, x / y);
      return op == Op::divide ? quotient : static_cast<Component>(x % y);
    }
    case Op::bit_and:
      return a & b;
    case Op::bit_or:
      return a | b;
    case Op::bit_xor:
      return a ^ b;
    case Op::shift_left:
      return wrap(type, a << shift);
    case Op::shift_right:
      return static_cast<Component>(x >> shift);
    case Op::min:
      return x < y ? a : b;
    case Op::max:
      return x > y ? a : b;
    case Op::rotate:
      return shift ? wrap(type, pattern << shift | pattern >> (bits - shift)) : a;
    case Op::mul_hi:
      return wrap(type, static_cast<uint64_t>(product >> bits));
    case Op::popcount:
      return std::popcount(pattern);
    case Op::clz:
      return std::countl_zero(pattern) - (64 - bits);
    default:
      throw std::logic_error("not an integer operation");
  }
}

}  // namespace

Component compute(Op op, Type type, Component a, Component b, Component c) {
  if (op == Op::select) return static_cast<int64_t>(c) < 0 ? b : a;
  if (!type.is_float()) return compute_integer(op, type, a, b);
  return compute_float(op, type, std::bit_cast<double>(a), std::bit_cast<double>(b), std::bit_cast<double>(c));
}

Component convert_lane(Type from, Type to, Component lane) {
  if (to.is_pointer()) return lane;
  if (!from.is_float()) return to.is_float() ? exactly(to, static_cast<double>(widen(from, lane))) : wrap(to, lane);
  const auto value = std::bit_cast<double>(lane);
  if (to.is_float()) return exactly(to, value);
  const auto whole = static_cast<int64_t>(value);
  if (widen(to, wrap(to, whole)) != whole) throw Undefined("a conversion is out of range");
  return whole;
}

Component atomic_result(Op op, Type type, Component old, Component operand, Component replacement) {
  switch (op) {
    case Op::atomic_add:
      return wrap(type, old + operand);
    case Op::atomic_sub:
      return wrap(type, old - operand);
    case Op::atomic_inc:
      return wrap(type, old + 1);
    case Op::atomic_dec:
      return wrap(type, old - 1);
    case Op::atomic_cmpxchg:
      return old == operand ? replacement : old;
    case Op::atomic_peek:
      return old;
    case Op::try_lock:
      return 1;
    case Op::unlock:
      return 0;
    case Op::atomic_and:
      return old & operand;
    case Op::atomic_or:
      return old | operand;
    case Op::atomic_xor:
      return old ^ operand;
    default:
      return compute_integer(op == Op::atomic_min ? Op::min : Op::max, type, old, operand);
  }
}

}  // namespace claro::differential
