// Powers and roots.

#include "builtins/real/exp.h"
#include "builtins/real/log.h"

// The infinities of the logarithm carry through, so this is right for all special values: 0^0, inf^0 and 1^inf are NaN.
BUILTIN real powr(real x, real y) { return exponential(multiply(precise_log(x), y)); }
BINARY_VECTORS(powr)

BUILTIN real pow(real x, real y) {
  // Programs often square and cube this way. For a constant y the tests fold away.
  if (y == 2) return x * x;
  if (y == 3) return x * x * x;

  const real a = magnitude(x);
  const real power = pick(y == 0 | a == 1, 1, exponential(multiply(precise_log(a), y)));
  if (RARELY(to_bits(x) < 0)) {
    const bool whole = truncated(y) == y;
    const bool odd = whole & truncated(y / 2) != y / 2;
    return pick(!whole & x<0 & x> - INFINITE, NOT_A_NUMBER, pick(odd, -power, power));
  }
  return power;
}
BINARY_VECTORS(pow)

HELPER real keep_sign_if_odd(real power, real x, int n) { return flip_sign(power, n % 2 != 0 ? to_bits(x) : 0); }

BUILTIN real pown(real x, int n) {
  if (n == 2) return x * x;
  if (n == 3) return x * x * x;

  const Pair exact_n = exact_sum(n & ~0xff, n & 0xff);  // float does not hold every int
  return pick(n == 0, 1, keep_sign_if_odd(exponential(multiply(precise_log(magnitude(x)), exact_n)), x, n));
}
ELEMENTWISE_2(real, pown, real, int)

BUILTIN real rootn(real x, int n) {
  const real inverse = 1 / (real)n;
  const Pair exponent = {inverse, minus_product(1, inverse, n) * inverse};
  const real root = keep_sign_if_odd(exponential(multiply(precise_log(magnitude(x)), exponent)), x, n);
  return pick(n == 0 | (x < 0 & n % 2 == 0), NOT_A_NUMBER, root);
}
ELEMENTWISE_2(real, rootn, real, int)

BUILTIN real rsqrt(real x) { return inverse_square_root(x); }
UNARY_VECTORS(rsqrt)

/// Within 3.5% of a^(-1/3). The bits of a number are nearly its logarithm, and those of 1 must give nearly 1.
HELPER real rough_inverse_cube_root(real a) {
  const int top_bits = (real_uint)to_bits(a) >> (REAL_BITS - 32);
  const float pivot = (EXPONENT_BIAS - 0.0496f) * (4.0f / 3) * (1 << (FRACTION_BITS + 32 - REAL_BITS));
  return from_bits((real_int)(int)(pivot - top_bits * (1.0f / 3)) << (REAL_BITS - 32));
}

BUILTIN real cbrt(real x) {
  const int shift = FRACTION_BITS / 2 + 1;  // keeps the steps below clear of underflow and overflow
  const bool small = magnitude(x) < 1;
  const real a = magnitude(x) * pick(small, power_of_two(3 * shift), power_of_two(-3 * shift));

  // Newton's method, first for the inverse root, where it needs no division.
  real inverse = rough_inverse_cube_root(a);
#pragma unroll
  for (int step = 0; step < BY_PRECISION(2, 3); ++step) {
    inverse *= mul_add(a * R(-1.0 / 3) * inverse, inverse * inverse, R(4.0 / 3));
  }
  real root = a * (inverse * inverse);
  root = mul_add(mul_add(-root, root * root, a), inverse * inverse * R(1.0 / 3), root);

  root *= pick(small, power_of_two(-shift), power_of_two(shift));
  return pick(x != 0 & is_finite(x), with_sign(root, x), x);
}
UNARY_VECTORS(cbrt)
