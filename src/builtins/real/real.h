#pragma once

// The sources of this folder are compiled twice, with `real` as float and as double.

#include "builtins/outputs.h"
#include "builtins/primitives.h"

#if REAL_BITS == 32
#define real float
#define real_int int
#define real_uint uint
#define BY_PRECISION(for_float, for_double) for_float
#else
#define real double
#define real_int long
#define real_uint ulong
#define BY_PRECISION(for_float, for_double) for_double
#endif

#define real2 JOIN(real, 2)
#define real3 JOIN(real, 3)
#define real4 JOIN(real, 4)

/// A constant, rounded to `real`.
#define R(value) ((real)(value))

#define FRACTION_BITS BY_PRECISION(23, 52)
#define EXPONENT_BIAS BY_PRECISION(127, 1023)
#define SMALLEST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)
#define SIGN_BIT MIN_OF(real_int)
#define INFINITE R(INFINITY)
#define NOT_A_NUMBER R(NAN)

#define UNARY_VECTORS(name) ELEMENTWISE_1(real, name, real)
#define BINARY_VECTORS(name) ELEMENTWISE_2(real, name, real, real)

// The helpers below repeat some built-ins so that a function is whole in itself, with nothing more to link.

HELPER real_int to_bits(real x) { return __builtin_astype(x, real_int); }
HELPER real from_bits(real_int bits) { return __builtin_astype(bits, real); }

HELPER real magnitude(real x) { return __builtin_elementwise_abs(x); }
HELPER real with_sign(real x, real sign) { return __builtin_elementwise_copysign(x, sign); }
HELPER real square_root(real x) { return __builtin_elementwise_sqrt(x); }
HELPER real nearest_integer(real x) { return __builtin_elementwise_rint(x); }
HELPER real truncated(real x) { return __builtin_elementwise_trunc(x); }
HELPER bool is_finite(real x) { return magnitude(x) < INFINITE; }
HELPER bool is_nan(real x) { return x != x; }

/// Whether `estimate` may be called. A GPU has an instruction for several functions of a float.
#define HAS_ESTIMATES (REAL_BITS == 32 && __claro_on_gpu())
#define estimate(name, x) ((real)__claro_estimate_##name(x))

/// Within 2 units in the last place.
HELPER real inverse_square_root(real x) { return HAS_ESTIMATES ? estimate(rsqrt, x) : 1 / square_root(x); }

/// A choice between values that are both computed, which never becomes a branch.
HELPER real pick(bool condition, real if_true, real if_false) { return condition ? if_true : if_false; }

/// Bounds that let a NaN in `x` through.
HELPER real at_most(real x, real high) { return high < x ? high : x; }
HELPER real at_least(real x, real low) { return low > x ? low : x; }

/// `x`, negated if the top bit of `sign` is set.
HELPER real flip_sign(real x, real_int sign) { return from_bits(to_bits(x) ^ (sign & SIGN_BIT)); }

/// x * y + z, rounded once. Slow where the processor has no such instruction.
HELPER real fused(real x, real y, real z) { return __builtin_elementwise_fma(x, y, z); }

/// x * y + z, rounded once or twice, whichever is faster.
HELPER real mul_add(real x, real y, real z) {
#pragma OPENCL FP_CONTRACT ON
  return x * y + z;
}

/// For exponents of normal numbers only.
HELPER real power_of_two(real_int exponent) { return from_bits((exponent + EXPONENT_BIAS) << FRACTION_BITS); }

/// Adding this to a small number rounds it to an integer, which the low bits of the sum then hold. That is cheaper
/// than a conversion, and vector units lack conversions between double and long.
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

HELPER real horner(real x, constant real* coefficients, int count) {
  real sum = coefficients[count - 1];
#pragma unroll
  for (int i = count - 2; i >= 0; --i) sum = mul_add(sum, x, coefficients[i]);
  return sum;
}

/// The same in two chains of half the length, for the even and the odd powers. It rounds once more at full size, so
/// further steps should follow.
HELPER real two_chains(real x, constant real* coefficients, int count) {
  real higher = coefficients[count - 1], lower = coefficients[count - 2];
#pragma unroll
  for (int i = count - 3; i >= 0; --i) {
    const real next = mul_add(higher, x * x, coefficients[i]);
    higher = lower;
    lower = next;
  }
  return mul_add(higher, x, lower);
}

#define POLYNOMIAL(x, coefficients) horner(x, coefficients, sizeof(coefficients) / sizeof(real))

/// x + x^3 P(x^2), the form of an odd function with slope 1 at zero.
#define ODD_SERIES(x, coefficients) mul_add(x*(x * x), POLYNOMIAL(x* x, coefficients), x)
