// Remainders of division, which are exact.

#include "builtins/real/real.h"

/// Quotients below this are integers that `real` holds, with room to spare.
#define QUOTIENT_BITS (FRACTION_BITS - 2)

/// Divides positive numbers whose quotient is below 2^QUOTIENT_BITS, and returns the remainder.
HELPER real divide_exactly(real x, real y, private real* quotient) {
  const real estimate = truncated(x / y);
  // The rest may be as small as the last place of y, which must not be flushed to zero.
  real unit = 1;
  if (RARELY(y < SMALLEST_NORMAL / EPSILON)) {
    unit = EPSILON;
    x /= EPSILON;
    y /= EPSILON;
  }
  const real rest = fused(-estimate, y, x);
  const bool one_too_many = rest < 0;
  *quotient = pick(one_too_many, estimate - 1, estimate);
  return pick(one_too_many, rest + y, rest) * unit;
}

/// Long division, for a huge quotient or a special value.
SLOW_PATH(real, long_remainder, real x, real y) {
  if (!is_finite(x) || !(y > 0)) return NOT_A_NUMBER;
  while (x >= y) {
    real quotient;
    x = divide_exactly(x, ldexp(y, max(ilogb(x) - ilogb(y) - (QUOTIENT_BITS - 1), 0)), &quotient);
  }
  return x;
}

BUILTIN real fmod(real x, real y) {
  const real dividend = magnitude(x), divisor = magnitude(y);
  real quotient;
  real rest = divide_exactly(dividend, divisor, &quotient);
  if (RARELY(!(quotient < power_of_two(QUOTIENT_BITS) & is_finite(y)))) rest = long_remainder(dividend, divisor);
  return with_sign(rest, x);
}
BINARY_VECTORS(fmod)

BUILTIN real remquo(real x, real y, private int* quotient_bits) {
  real dividend = magnitude(x), divisor = magnitude(y), unit = 1;
  // Half of the divisor decides how the quotient rounds, and must not be flushed to zero.
  if (RARELY(divisor < 2 * SMALLEST_NORMAL)) {
    dividend = 2 * long_remainder(dividend, divisor / EPSILON);
    divisor *= 2;
    unit = R(0.5);
  }
  const real reduced = fmod(dividend, 128 * divisor);  // keeps the seven low bits of the quotient
  real quotient;
  const real rest = pick(divisor == INFINITE, reduced, divide_exactly(reduced, divisor, &quotient));
  const int below = (int)pick(is_nan(rest), 0, quotient);
  const bool round_up = rest > divisor - rest | (rest == divisor - rest & below % 2 != 0);
  const int bits = (below + round_up) & 127;
  *quotient_bits = (to_bits(x) ^ to_bits(y)) < 0 ? -bits : bits;
  return flip_sign(pick(round_up, rest - divisor, rest) * unit, to_bits(x));
}
REMQUO_OVERLOADS(real)

BUILTIN real remainder(real x, real y) {
  int quotient_bits;
  return remquo(x, y, &quotient_bits);
}
BINARY_VECTORS(remainder)
