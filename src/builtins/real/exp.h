#pragma once

// e^x is 2^n e^r, where n is an integer and |r| is at most ln(2) / 2.

#include "builtins/real/coefficients.h"
#include "builtins/real/pair.h"

/// The n of 2^n.
typedef struct {
  real value;
  real_uint biased;  ///< the low bits hold n + 2 * EXPONENT_BIAS, which is not negative
} Octave;

/// Brings an argument into the range of `scale`, at whose ends the result is 0 and infinity. `per_octave` is the change
/// in the argument that doubles the result.
HELPER real bounded(real x, double per_octave) {
  return at_most(at_least(x, R(-2 * EXPONENT_BIAS * per_octave)), R((EXPONENT_BIAS + 3) * per_octave));
}

/// The integer nearest to x * factor.
HELPER Octave nearest_octave(real x, real factor) {
  const real rounder = ROUNDER + 2 * EXPONENT_BIAS;
  const real sum = mul_add(x, factor, rounder);
  return (Octave){sum - rounder, to_bits(sum)};
}

/// x * 2^n. Two factors reach subnormal results and overflow, and round only once.
HELPER real scale(real x, Octave n) {
  const real_uint first = n.biased >> 1;
  return x * from_bits(first << FRACTION_BITS) * from_bits((n.biased - first) << FRACTION_BITS);
}

/// x - n ln(2).
HELPER real within_octave(real x, Octave n) { return mul_add(n.value, -LN2_TAIL, mul_add(n.value, -LN2_HEAD, x)); }

HELPER real small_exp(real r) { return mul_add(mul_add(POLYNOMIAL(r, kExp), r, 1), r, 1); }

/// 2^n e^r in fewer steps in a row than `scale(small_exp(r), n)`, since a CPU's window is too short to hide them.
HELPER real scaled_exp(real r, Octave n) {
  const real_uint first = n.biased >> 1;
  const real power = from_bits(first << FRACTION_BITS);
  const int count = sizeof(kExp) / sizeof(real) - 1;
  const bool is_long = REAL_BITS == 64 && !__claro_on_gpu();
  const real higher = is_long ? two_chains(r, kExp + 1, count) : horner(r, kExp + 1, count);
  const real slope = mul_add(mul_add(higher, r, kExp[0]), r, 1);
  return mul_add(slope, r * power, power) * from_bits((n.biased - first) << FRACTION_BITS);
}

HELPER real exponential(real x) {
  x = bounded(x, M_LN2);
  const Octave n = nearest_octave(x, R(M_LOG2E));
  return scaled_exp(within_octave(x, n), n);
}

/// Little more than half a unit from the true value, so that results which are representable come out exact.
/// The tail is ignored where the head alone decides the result.
HELPER real exponential(Pair x) {
  const real head = bounded(x.head, M_LN2);
  const Octave n = nearest_octave(head, R(M_LOG2E));
  const real r_head = mul_add(n.value, -LN2_HEAD, head);
  const real r_tail = mul_add(n.value, -LN2_TAIL, pick(head == x.head, x.tail, 0));
  const real r = r_head + r_tail;
  const Pair linear = exact_sum(1, r_head);
  return scale(linear.head + mul_add(r * r, POLYNOMIAL(r, kExp), linear.tail + r_tail), n);
}
