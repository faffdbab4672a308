// The maths, common and geometric functions of half. Most round the result for float, whose 13 spare bits and wider
// range leave them within a little over half a unit in the last place, and exact where they have to be.

#include "builtins/outputs.h"
#include "builtins/rounding.h"

// The private overloads for float are declared here, since Clang's header has only the generic ones.

#define UNARY(name)                                    \
  BUILTIN half name(half x) { return name((float)x); } \
  ELEMENTWISE_1(half, name, half)
#define BINARY(name)                                                     \
  BUILTIN half name(half x, half y) { return name((float)x, (float)y); } \
  ELEMENTWISE_2(half, name, half, half)
#define TERNARY(name)                                                                      \
  BUILTIN half name(half x, half y, half z) { return name((float)x, (float)y, (float)z); } \
  ELEMENTWISE_3(half, name, half, half, half)
#define WITH_INTEGER(name)                                       \
  BUILTIN half name(half x, int n) { return name((float)x, n); } \
  ELEMENTWISE_2(half, name, half, int)
#define WITH_OUTPUT(name, Out, Wide)                 \
  BUILTIN float name(float x, private Wide* output); \
  BUILTIN half name(half x, private Out* output) {   \
    Wide wide;                                       \
    const float result = name((float)x, &wide);      \
    *output = wide;                                  \
    return result;                                   \
  }                                                  \
  OUTPUT_OVERLOADS(half, name, Out)

ORDERING(REAL, half)
VECTOR_WIDTHS(SCALAR_SECOND, half, fmin, half)
VECTOR_WIDTHS(SCALAR_SECOND, half, fmax, half)
VECTOR_WIDTHS(SCALAR_SECOND, half, ldexp, int)
VECTOR_WIDTHS(SCALAR_BLENDS, half)

#define DIRECT(N, T)                                                                     \
  BUILTIN T##N fabs(T##N x) { return __builtin_elementwise_abs(x); }                     \
  BUILTIN T##N copysign(T##N x, T##N y) { return __builtin_elementwise_copysign(x, y); } \
  BUILTIN T##N mad(T##N x, T##N y, T##N z) { _Pragma("OPENCL FP_CONTRACT ON") return x * y + z; }

ALL_WIDTHS(DIRECT, half)

// The product is exact in float, and Knuth's two-sum finds what the sum lost.
BUILTIN half fma(half x, half y, half z) {
  const float product = (float)x * (float)y, sum = product + z;
  const float from_z = sum - product;
  const float lost = (product - (sum - from_z)) + (z - from_z);
  const bool too_large = lost < 0, too_small = lost > 0;
  const float truncated = as_float(as_int(sum) + rounding_step(kTowardZero, sum < 0, too_large, too_small));
  return sticky(truncated, too_large | too_small);
}
ELEMENTWISE_3(half, fma, half, half, half)

BUILTIN half nextafter(half x, half y) {
  const half neighbour = as_half((short)(as_short(x) + ((x < y) == (x > 0) ? 1 : -1)));
  const half moved = x == 0 ? copysign(as_half((short)1), y) : neighbour;
  return x != x | y != y ? x + y : x == y ? y : moved;
}
ELEMENTWISE_2(half, nextafter, half, half)

BUILTIN half nan(ushort code) { return as_half((ushort)(0x7e00 | (code & 0x1ff))); }
ELEMENTWISE_1(half, nan, ushort)

BUILTIN int ilogb(half x) { return ilogb((float)x); }
ELEMENTWISE_1(int, ilogb, half)

BUILTIN float fract(float x, private float* whole);
BUILTIN half fract(half x, private half* whole) {
  const half just_below_one = 0x1.ffcp-1h;
  float wide;
  const half fraction = fract((float)x, &wide);
  *whole = wide;
  return fraction == 1 ? just_below_one : fraction;
}
OUTPUT_OVERLOADS(half, fract, half)

BUILTIN float remquo(float x, float y, private int* quotient_bits);
BUILTIN half remquo(half x, half y, private int* quotient_bits) { return remquo((float)x, (float)y, quotient_bits); }
REMQUO_OVERLOADS(half)

#define GEOMETRY(N)                                                                                               \
  BUILTIN half dot(half##N p, half##N q) { return dot(convert_float##N(p), convert_float##N(q)); }                \
  BUILTIN half length(half##N p) { return fast_length(convert_float##N(p)); }                                     \
  BUILTIN half distance(half##N p, half##N q) { return fast_distance(convert_float##N(p), convert_float##N(q)); } \
  BUILTIN half##N normalize(half##N p) { return convert_half##N(normalize(convert_float##N(p))); }

GEOMETRY()
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)

BUILTIN half3 cross(half3 p, half3 q) { return convert_half3(cross(convert_float3(p), convert_float3(q))); }
BUILTIN half4 cross(half4 p, half4 q) { return convert_half4(cross(convert_float4(p), convert_float4(q))); }

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(tan) UNARY(tanh) UNARY(tanpi)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(cbrt) UNARY(rsqrt) UNARY(sqrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
UNARY(ceil) UNARY(floor) UNARY(rint) UNARY(round) UNARY(trunc) UNARY(degrees) UNARY(radians) UNARY(sign)
BINARY(atan2) BINARY(atan2pi) BINARY(hypot) BINARY(pow) BINARY(powr) BINARY(fmod) BINARY(remainder)
BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(maxmag) BINARY(minmag) BINARY(step)
TERNARY(clamp) TERNARY(mix) TERNARY(smoothstep)
WITH_INTEGER(ldexp) WITH_INTEGER(pown) WITH_INTEGER(rootn)
WITH_OUTPUT(frexp, int, int) WITH_OUTPUT(lgamma_r, int, int) WITH_OUTPUT(modf, half, float) WITH_OUTPUT(sincos, half, float)
    // clang-format on
