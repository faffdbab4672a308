// The maths functions that come from libclc.

#include "builtins/real/libclc.h"

#define UNARY(length, name)                              \
  LIBCLC_1(length, name)                                 \
  BUILTIN real name(real x) { return libclc_##name(x); } \
  UNARY_VECTORS(name)

#define BINARY(length, name, Y, mangled_y)                       \
  LIBCLC_2(length, name, Y, mangled_y)                           \
  BUILTIN real name(real x, Y y) { return libclc_##name(x, y); } \
  ELEMENTWISE_2(real, name, real, Y)

UNARY(4, acos)
UNARY(5, acosh)
UNARY(6, acospi)
UNARY(4, asin)
UNARY(5, asinh)
UNARY(6, asinpi)
UNARY(4, atan)
UNARY(5, atanh)
UNARY(6, atanpi)
UNARY(4, cbrt)
UNARY(3, cos)
UNARY(4, cosh)
UNARY(5, cospi)
UNARY(3, erf)
UNARY(4, erfc)
UNARY(3, exp)
UNARY(4, exp2)
UNARY(5, exp10)
UNARY(5, expm1)
UNARY(6, lgamma)
UNARY(3, log)
UNARY(4, log2)
UNARY(5, log10)
UNARY(5, log1p)
UNARY(5, rsqrt)
UNARY(3, sin)
UNARY(4, sinh)
UNARY(5, sinpi)
UNARY(3, tan)
UNARY(4, tanh)
UNARY(5, tanpi)
UNARY(6, tgamma)
BINARY(5, atan2, real, MANGLED_REAL)
BINARY(7, atan2pi, real, MANGLED_REAL)
BINARY(3, pow, real, MANGLED_REAL)
BINARY(4, powr, real, MANGLED_REAL)
BINARY(4, pown, int, "i")
BINARY(5, rootn, int, "i")

BUILTIN real sincos(real x, private real* cosine) {
  *cosine = cos(x);
  return sin(x);
}
OUTPUT_OVERLOADS(sincos, real)

BUILTIN real lgamma_r(real x, private int* sign) {
  const real half_floor = floor(x) / 2;
  const bool at_pole = x <= 0 & x == truncated(x);
  *sign = at_pole ? 0 : x < 0 & half_floor != truncated(half_floor) ? -1 : 1;
  return lgamma(x);
}
OUTPUT_OVERLOADS(lgamma_r, int)
