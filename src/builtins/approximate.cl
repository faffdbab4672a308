// The native_ and half_ functions. They are as accurate as a graphics processor's, about 21 bits, keep infinities and
// NaNs, and may flush subnormal results to zero.

#define REAL_BITS 32

#include "builtins/real/coefficients.h"

HELPER float rough_exp2(float x) {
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

UNARY(native_sin, rough_sin(rough_angle(x)))
UNARY(native_cos, rough_cos(rough_angle(x)))
UNARY(native_tan, rough_sin(rough_angle(x)) / rough_cos(rough_angle(x)))

// These bound the relative error, near the zeros too, which takes the full reduction.
UNARY(half_sin, sin(x))
UNARY(half_cos, cos(x))
UNARY(half_tan, tan(x))

BOTH(UNARY, exp, rough_exp2(M_LOG2E_F* x))
BOTH(UNARY, exp2, rough_exp2(x))
BOTH(UNARY, exp10, rough_exp2(R(M_LN10 / M_LN2) * x))
BOTH(UNARY, log, M_LN2_F* log2(x))
BOTH(UNARY, log2, log2(x))
BOTH(UNARY, log10, R(M_LN2 / M_LN10) * log2(x))
BOTH(UNARY, recip, 1 / x)
BOTH(UNARY, sqrt, square_root(x))
BOTH(UNARY, rsqrt, 1 / square_root(x))
BOTH(BINARY, divide, x / y)
BOTH(BINARY, powr, rough_exp2(log2(x) * y))
