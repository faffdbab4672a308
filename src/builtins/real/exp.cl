// Exponential and hyperbolic functions, and the error function.

#include "builtins/real/exp.h"

/// 2^(x * factor), where the factor is `head + tail` and its tail is positive. The estimate sees a small argument, and
/// only beyond the range of normal results one large enough to overflow or underflow.
HELPER real estimated_power(real x, real head, real tail) {
  const real rounder = ROUNDER + EXPONENT_BIAS;
  const real above = __builtin_elementwise_maxnum(fused(x, head, rounder), (real)(ROUNDER + 1));
  const real sum = __builtin_elementwise_minnum(above, (real)(ROUNDER + 2 * EXPONENT_BIAS));
  return estimate(exp2_flushing, fused(x, tail, fused(x, head, rounder - sum))) * from_bits(to_bits(sum) << FRACTION_BITS);
}
#define ESTIMATED_POWER(x, factor) estimated_power(x, R(factor), (factor) - R(factor))

BUILTIN real exp(real x) { return HAS_ESTIMATES ? ESTIMATED_POWER(x, M_LOG2E) : exponential(x); }
UNARY_VECTORS(exp)

BUILTIN real exp2(real x) {
  if (HAS_ESTIMATES) return estimate(exp2, x);
  x = bounded(x, 1);
  const Octave n = nearest_octave(x, 1);
  return scaled_exp((x - n.value) * R(M_LN2), n);
}
UNARY_VECTORS(exp2)

BUILTIN real exp10(real x) {
  if (HAS_ESTIMATES) return ESTIMATED_POWER(x, M_LN10 / M_LN2);
  x = bounded(x, M_LN2 / M_LN10);
  const Octave n = nearest_octave(x, R(M_LN10 / M_LN2));
  const real r = mul_add(n.value, -LOG10_2_TAIL, mul_add(n.value, -LOG10_2_HEAD, x));
  return scaled_exp(r * R(M_LN10), n);
}
UNARY_VECTORS(exp10)

/// Past this, e^-x is lost beside 1.
#define SATURATED R(FRACTION_BITS)

/// (e^x - 1) / 2, for x from -SATURATED to just past overflow. Halving keeps the largest 2^n finite.
HELPER real half_expm1(real x) {
  const Octave n = nearest_octave(x, R(M_LOG2E));
  const real r = within_octave(x, n);
  const real half_power = from_bits((n.biased - (EXPONENT_BIAS + 1)) << FRACTION_BITS);
  return mul_add(half_power, mul_add(r * r, POLYNOMIAL(r, kExp), r), half_power - R(0.5));
}

/// Below this, x^2 is lost beside x.
#define NEGLIGIBLE power_of_two(-FRACTION_BITS - 2)

BUILTIN real expm1(real x) {
  const real limited = at_most(at_least(x, -SATURATED), R((EXPONENT_BIAS + 1.25) * M_LN2));
  return pick(magnitude(x) < NEGLIGIBLE, x, 2 * half_expm1(limited));
}
UNARY_VECTORS(expm1)

// Doubling and then halving is exact, even for a subnormal x.
BUILTIN real tanh(real x) {
  const real h = half_expm1(at_most(2 * magnitude(x), 2 * SATURATED));
  return with_sign(h / (h + 1), x);
}
UNARY_VECTORS(tanh)

/// e^|x| / 2, which stays finite a little longer than e^|x|.
HELPER real half_exponential(real x) {
  x = at_most(magnitude(x), R((EXPONENT_BIAS + 3) * M_LN2));
  Octave n = nearest_octave(x, R(M_LOG2E));
  const real r = within_octave(x, n);
  n.biased -= 1;
  return scale(small_exp(r), n);
}

BUILTIN real cosh(real x) {
  const real h = half_exponential(x);
  return h + R(0.25) / h;
}
UNARY_VECTORS(cosh)

BUILTIN real sinh(real x) {
  const real h = half_exponential(x);
  return with_sign(pick(magnitude(x) < 1, ODD_SERIES(x, kSinh), h - R(0.25) / h), x);
}
UNARY_VECTORS(sinh)

BUILTIN real erf(real x) {
  const real a = at_most(magnitude(x), BY_PRECISION(4, 6));
  const real excess = POLYNOMIAL(a * a, kErf);
  const real near_zero = __claro_has_fma() ? fused(a, excess, a) : a * (1 + excess);  // a * excess may be flushed
  const real log_complement = POLYNOMIAL(a - 1, kLogErfc);
  const Octave n = nearest_octave(log_complement, R(M_LOG2E));
  const real power = from_bits((n.biased - EXPONENT_BIAS) << FRACTION_BITS);
  return with_sign(pick(a < 1, near_zero, mul_add(-power, small_exp(within_octave(log_complement, n)), 1)), x);
}
UNARY_VECTORS(erf)
