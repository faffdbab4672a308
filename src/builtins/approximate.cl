// The native_ and half_ functions. They are as accurate as a graphics processor's, about 21 bits, keep infinities and
// NaNs, and may flush subnormal results to zero.

#define REAL_BITS 32

#include "builtins/real/coefficients.h"

#define ESTIMATED(name, x, otherwise) (HAS_ESTIMATES ? estimate(name, x) : (otherwise))

HELPER float rough_log2(float x) { return ESTIMATED(log2, x, log2(x)); }

HELPER float rough_exp2(float x) {
  if (HAS_ESTIMATES) return estimate(exp2_flushing, x);
  x = at_most(at_least(x, -EXPONENT_BIAS), EXPONENT_BIAS + 1);  // where the power is 0 and infinity
  const float whole = __builtin_elementwise_floor(x), r = x - whole;
  return mul_add(POLYNOMIAL(r, kRoughExp2), r, 1) *
         from_bits(to_bits(whole + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

/// An angle as whole half turns and the rest. Its error is absolute, and grows with the angle.
typedef struct {
  float rest;
  int sign;  ///< the top bit tells whether the half turns are odd
} RoughAngle;

HELPER RoughAngle rough_angle(float x) {
  const float half_turns = x * M_1_PI_F, whole = nearest_integer(half_turns);
  return (RoughAngle){half_turns - whole, to_bits(whole + ROUNDER) << 31};
}

HELPER float rough_sin(RoughAngle angle) {
  return flip_sign(angle.rest * POLYNOMIAL(angle.rest * angle.rest, kRoughSinPi), angle.sign);
}

HELPER float rough_cos(RoughAngle angle) {
  const float square = angle.rest * angle.rest;
  return flip_sign(mul_add(square, POLYNOMIAL(square, kRoughCosPi), 1), angle.sign);
}

#define UNARY(name, value)                      \
  BUILTIN float name(float x) { return value; } \
  UNARY_VECTORS(name)
#define BINARY(name, value)                              \
  BUILTIN float name(float x, float y) { return value; } \
  BINARY_VECTORS(name)
#define BOTH(KIND, name, value) KIND(native_##name, value) KIND(half_##name, value)

UNARY(native_sin, ESTIMATED(sin, x, rough_sin(rough_angle(x))))
UNARY(native_cos, ESTIMATED(cos, x, rough_cos(rough_angle(x))))
UNARY(native_tan, native_divide(native_sin(x), native_cos(x)))
UNARY(native_log, M_LN2_F* rough_log2(x))
UNARY(native_log2, rough_log2(x))
UNARY(native_log10, R(M_LN2 / M_LN10) * rough_log2(x))
UNARY(native_recip, ESTIMATED(reciprocal_flushing, x, 1 / x))
UNARY(native_rsqrt, ESTIMATED(rsqrt_flushing, x, 1 / square_root(x)))
BINARY(native_divide, HAS_ESTIMATES ? x * native_recip(y) : x / y)
BINARY(native_powr, rough_exp2(rough_log2(x) * y))

// These bound the relative error, near the zeros too, and over the whole range.
UNARY(half_sin, sin(x))
UNARY(half_cos, cos(x))
UNARY(half_tan, tan(x))
UNARY(half_log, M_LN2_F* log2(x))
UNARY(half_log2, log2(x))
UNARY(half_log10, R(M_LN2 / M_LN10) * log2(x))
UNARY(half_recip, 1 / x)
UNARY(half_rsqrt, inverse_square_root(x))
BINARY(half_divide, x / y)
BINARY(half_powr, rough_exp2(log2(x) * y))

BOTH(UNARY, exp, rough_exp2(M_LOG2E_F* x))
BOTH(UNARY, exp2, rough_exp2(x))
BOTH(UNARY, exp10, rough_exp2(R(M_LN10 / M_LN2) * x))
BOTH(UNARY, sqrt, ESTIMATED(sqrt, x, square_root(x)))
