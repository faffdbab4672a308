// Logarithms and inverse hyperbolic functions.

#include "builtins/real/log.h"

HELPER real natural_log(real n, real f, real excess) { return mul_add(n, LN2_HEAD, f + mul_add(n, LN2_TAIL, excess)); }

BUILTIN real log(real x) {
  const Factored parts = factor(x);
  return natural_log(parts.n, parts.f, log_excess(parts.f));
}
UNARY_VECTORS(log)

BUILTIN real log2(real x) {
  const Factored parts = factor(x);
  return mul_add(parts.f + log_excess(parts.f), R(M_LOG2E), parts.n);
}
UNARY_VECTORS(log2)

BUILTIN real log10(real x) {
  const Factored parts = factor(x);
  const real small = mul_add(log_excess(parts.f), R(M_LOG10E), parts.n * LOG10_2_TAIL);
  return mul_add(parts.n, LOG10_2_HEAD, mul_add(parts.f, R(M_LOG10E), small));
}
UNARY_VECTORS(log10)

/// ln(1 + x) + octaves * ln(2).
HELPER real log_of_one_plus(real x, real octaves) {
  const real sum = 1 + x;
  const Factored parts = factor(sum);
  const real lost = pick(is_finite(parts.n), (x - (sum - 1)) / sum, 0);
  return natural_log(parts.n + octaves, parts.f, log_excess(parts.f) + lost);
}

BUILTIN real log1p(real x) { return pick(x == 0, x, log_of_one_plus(x, 0)); }
UNARY_VECTORS(log1p)

/// Past this, sqrt(x^2 +- 1) is x, so that the inverse hyperbolic sine and cosine are both ln(2 x).
#define ASYMPTOTIC power_of_two(FRACTION_BITS + 2)

BUILTIN real asinh(real x) {
  const real a = magnitude(x);
  const bool large = a > ASYMPTOTIC;
  const real above_one = a + a * a / (1 + square_root(mul_add(a, a, 1)));
  return with_sign(log_of_one_plus(pick(large, a, above_one), pick(large, 1, 0)), x);
}
UNARY_VECTORS(asinh)

BUILTIN real acosh(real x) {
  const real t = x - 1;
  const bool large = x > ASYMPTOTIC;
  const real above_one = t + square_root(mul_add(t, t, 2 * t));
  return pick(x < 1, NOT_A_NUMBER, log_of_one_plus(pick(large, x, above_one), pick(large, 1, 0)));
}
UNARY_VECTORS(acosh)

BUILTIN real atanh(real x) {
  const real a = magnitude(x);
  return with_sign(pick(a > 1, NOT_A_NUMBER, R(0.5) * log_of_one_plus(2 * a / (1 - a), 0)), x);
}
UNARY_VECTORS(atanh)
