// Maths functions whose result is exact or correctly rounded.

#include "builtins/real/real.h"

#define FORWARD_1(N, T, name, operation) \
  BUILTIN T##N name(T##N x) { return __builtin_elementwise_##operation(x); }
#define FORWARD_2(N, T, name, operation) \
  BUILTIN T##N name(T##N x, T##N y) { return __builtin_elementwise_##operation(x, y); }

ALL_WIDTHS(FORWARD_1, real, fabs, abs)
ALL_WIDTHS(FORWARD_1, real, ceil, ceil)
ALL_WIDTHS(FORWARD_1, real, floor, floor)
ALL_WIDTHS(FORWARD_1, real, trunc, trunc)
ALL_WIDTHS(FORWARD_1, real, rint, rint)
ALL_WIDTHS(FORWARD_1, real, sqrt, sqrt)
ALL_WIDTHS(FORWARD_2, real, copysign, copysign)
ALL_WIDTHS(FORWARD_2, real, fmin, minnum)
ALL_WIDTHS(FORWARD_2, real, fmax, maxnum)
VECTOR_WIDTHS(SCALAR_SECOND, real, fmin, real)
VECTOR_WIDTHS(SCALAR_SECOND, real, fmax, real)

#define MULTIPLY_ADD(N, T)                                                                \
  BUILTIN T##N fma(T##N x, T##N y, T##N z) { return __builtin_elementwise_fma(x, y, z); } \
  BUILTIN T##N mad(T##N x, T##N y, T##N z) { _Pragma("OPENCL FP_CONTRACT ON") return x * y + z; }

ALL_WIDTHS(MULTIPLY_ADD, real)

#define JUST_BELOW_ONE BY_PRECISION(0x1.fffffep-1f, 0x1.fffffffffffffp-1)

// Adding a full half would carry the largest number below a half up to 1.
BUILTIN real round(real x) { return truncated(x + with_sign(JUST_BELOW_ONE / 2, x)); }
UNARY_VECTORS(round)

BUILTIN real fdim(real x, real y) { return pick(x <= y, 0, x - y); }
BINARY_VECTORS(fdim)

BUILTIN real maxmag(real x, real y) {
  return pick(magnitude(x) > magnitude(y), x, pick(magnitude(y) > magnitude(x), y, fmax(x, y)));
}
BINARY_VECTORS(maxmag)

BUILTIN real minmag(real x, real y) {
  return pick(magnitude(x) < magnitude(y), x, pick(magnitude(y) < magnitude(x), y, fmin(x, y)));
}
BINARY_VECTORS(minmag)

BUILTIN real nan(real_uint code) {
  const real_int quiet = (real_int)1 << (FRACTION_BITS - 1);
  return from_bits(to_bits(INFINITE) | quiet | (code & (quiet - 1)));
}
ELEMENTWISE_1(real, nan, real_uint)

BUILTIN real nextafter(real x, real y) {
  const real neighbour = from_bits(to_bits(x) + ((x < y) == (x > 0) ? 1 : -1));
  const real moved = pick(x == 0, with_sign(from_bits(1), y), neighbour);
  return pick(is_nan(x) | is_nan(y), x + y, pick(x == y, y, moved));
}
BINARY_VECTORS(nextafter)

BUILTIN real fract(real x, private real* whole) {
  *whole = __builtin_elementwise_floor(x);
  const real fraction = at_most(x - *whole, JUST_BELOW_ONE);
  return pick(x == 0 | magnitude(x) == INFINITE, with_sign(0, x), fraction);
}
OUTPUT_OVERLOADS(real, fract, real)

BUILTIN real modf(real x, private real* whole) {
  *whole = truncated(x);
  return with_sign(pick(magnitude(x) == INFINITE, 0, x - *whole), x);
}
OUTPUT_OVERLOADS(real, modf, real)

BUILTIN real frexp(real x, private int* exponent) {
  const bool subnormal = magnitude(x) < SMALLEST_NORMAL;
  const real_int bits = to_bits(pick(subnormal, x * power_of_two(FRACTION_BITS), x));
  const real_int exponent_mask = to_bits(INFINITE);
  const int biased = (real_uint)(bits & exponent_mask) >> FRACTION_BITS;
  const int unbiased = biased - (EXPONENT_BIAS - 1) - (subnormal ? FRACTION_BITS : 0);
  const bool ordinary = x != 0 & is_finite(x);
  *exponent = ordinary ? unbiased : 0;
  return pick(ordinary, from_bits((bits & ~exponent_mask) | to_bits(R(0.5))), x);
}
OUTPUT_OVERLOADS(real, frexp, int)

BUILTIN real ldexp(real x, int exponent) {
  if (RARELY(exponent<1 - EXPONENT_BIAS | exponent> EXPONENT_BIAS)) {
    int own_exponent;
    const real fraction = frexp(x, &own_exponent);
    // The first product is exact, so a subnormal result is rounded only once.
    const int limit = EXPONENT_BIAS + 2 * FRACTION_BITS;
    const int total = clamp(add_sat(exponent, own_exponent), -limit, limit);
    return fraction * power_of_two(total >> 1) * power_of_two(total - (total >> 1));
  }
  return x * power_of_two(exponent);
}
ELEMENTWISE_2(real, ldexp, real, int)
VECTOR_WIDTHS(SCALAR_SECOND, real, ldexp, int)

BUILTIN int ilogb(real x) {
  int exponent;
  frexp(x, &exponent);
  const int special = x == 0 ? FP_ILOGB0 : is_nan(x) ? FP_ILOGBNAN : INT_MAX;
  return x != 0 & is_finite(x) ? exponent - 1 : special;
}
ELEMENTWISE_1(int, ilogb, real)

BUILTIN real logb(real x) { return pick(x == 0, -INFINITE, pick(is_finite(x), ilogb(x), magnitude(x))); }
UNARY_VECTORS(logb)
