// The gamma functions and the complementary error function.

#include "builtins/real/exp.h"
#include "builtins/real/log.h"

// The packer brings this in from libclc.
__attribute__((const)) real libclc_lgamma(real) __asm("__libclc._Z6lgamma" BY_PRECISION("f", "d"));

// Without its factors e^(-a^2) and 1 / (1 + 2a), it is nearly constant.
BUILTIN real erfc(real x) {
  const real a = at_most(magnitude(x), BY_PRECISION(10.1f, 27.3));
  const real inverse = 1 / ((a + 4) * mul_add(a, 2, 1));
  const real t = mul_add(mul_add(a, -16, -8), inverse, 1);
  const real tail = exponential(exact_product(a, -a)) * (POLYNOMIAL(t, kErfc) * ((a + 4) * inverse));
  return pick(x < 0, 2 - tail, tail);
}
UNARY_VECTORS(erfc)

BUILTIN real lgamma(real x) { return libclc_lgamma(x); }
UNARY_VECTORS(lgamma)

HELPER bool is_pole(real x) { return x <= 0 & x == truncated(x); }

BUILTIN real lgamma_r(real x, private int* sign) {
  const real half_floor = floor(x) / 2;
  const int between_poles = x < 0 & half_floor != truncated(half_floor) ? -1 : 1;
  *sign = is_pole(x) ? 0 : between_poles;
  return lgamma(x);
}
OUTPUT_OVERLOADS(real, lgamma_r, int)

DECLARE_SLOW_PATH(double, gamma, double x);

BUILTIN real tgamma(real x) { return gamma(x); }
UNARY_VECTORS(tgamma)

#if REAL_BITS == 64

/// By the recurrence gamma(x + 1) = x gamma(x), from near 1. Every step in x is exact.
HELPER double small_gamma(double x) {
  const int whole = nearest_integer(x);
  const double t = x - whole;
  double above = 1, below = mul_add(t, POLYNOMIAL(t, kInverseGamma), 1);
  for (int step = 1; step < whole; ++step) above *= t + step;
  for (int step = 0; step >= whole; --step) below *= t + step;
  return above / below;
}

/// The square root of gamma(x) / sqrt(2 pi) by Stirling's series, or its inverse if `sign` is -1. Unlike gamma(x),
/// it is in range wherever gamma(-x) is.
HELPER double stirling_root(double x, double sign) {
  const Pair leading = add(multiply(precise_log(x), x - 0.5), (Pair){-x, 0});
  const Pair log_gamma = add(leading, (Pair){POLYNOMIAL(1 / (x * x), kStirling) / x, 0});
  return exponential(multiply(log_gamma, sign / 2));
}

double gamma(double x) {
  if (x == 0) return 1 / x;
  if (is_nan(x) || is_pole(x)) return NAN;
  if (magnitude(x) <= 13) return small_gamma(x);

  const double sqrt_two_pi = 2.5066282746310005024;
  const double root = stirling_root(at_most(magnitude(x), 200), with_sign(1, x));
  const double factor = x > 0 ? sqrt_two_pi : sqrt_two_pi / (-2 * x * sinpi(x));  // Euler's reflection
  return factor * root * root;
}

#endif
