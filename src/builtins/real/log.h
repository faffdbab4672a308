#pragma once

// ln(x) is n ln(2) + ln(1 + f), where n is an integer and 1 + f is within a factor of sqrt(2) of 1.

#include "builtins/real/coefficients.h"
#include "builtins/real/pair.h"

/// For zero, infinity and what has no logarithm, n is the logarithm's infinity or NaN, and f is finite.
typedef struct {
  real n, f;
} Factored;

HELPER Factored factor(real x) {
  const real shifter = power_of_two(FRACTION_BITS);
  real n_offset = shifter + EXPONENT_BIAS;
  if (RARELY(!(x >= SMALLEST_NORMAL & x < INFINITE))) {
    const real special = pick(x == 0, INFINITE, pick(x > 0, -INFINITE, NOT_A_NUMBER));
    n_offset = pick(x > 0 & x < 1, n_offset + FRACTION_BITS, special);
    x *= shifter;
  }
  const real_int lowest = to_bits(R(M_SQRT1_2));
  const real_uint bits = to_bits(x) + (to_bits(1) - lowest);
  const real_int fraction = bits & (((real_int)1 << FRACTION_BITS) - 1);
  return (Factored){from_bits(bits >> FRACTION_BITS | to_bits(shifter)) - n_offset, from_bits(fraction + lowest) - 1};
}

/// ln(1 + f) - f.
HELPER real log_excess(real f) {
#if REAL_BITS == 32
  return f * f * POLYNOMIAL(f, kLog);
#else
  const real s = f / (2 + f);  // ln(1 + f) = 2 atanh(s), and 2 s = f - s f
  return s * mul_add(s * s, POLYNOMIAL(s * s, kLog), -f);
#endif
}

/// With a dozen more bits than `real` has, since a power magnifies the error of its logarithm.
HELPER Pair precise_log(real x) {
  const Factored parts = factor(x);
  const real f = parts.f;
  const real inverse = 1 / (2 + f);
  const real s = f * inverse;
  const real s_tail = minus_product(f - 2 * s, s, f) * inverse;

  // 2 atanh(s) = 2 s + s^3 (2 / 3 + s^2 P(s^2)), and its slope, for the tail of s, is about 2 + 2 s^2 + 2 s^4.
  const Pair square = exact_product(s, s);
  const real z = square.head;
  const real two_thirds_tail = BY_PRECISION(-0x1.555556p-26f, 0x1.5555555555555p-55);
  const Pair series = exact_sum(R(2.0 / 3), mul_add(z, POLYNOMIAL(z, kPreciseLog), two_thirds_tail));
  const Pair linear = {2 * s, 2 * mul_add(s_tail, mul_add(z, z, z), s_tail)};
  const Pair octaves = {parts.n * LN2_HEAD, parts.n * LN2_TAIL};
  return add(add(octaves, linear), multiply(multiply(square, s), series));
}
