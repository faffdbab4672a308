// The native_ and half_ functions, which trade accuracy for speed.

#include "builtins/overloads.h"

#define UNARY(name, value)                               \
  BUILTIN float native_##name(float x) { return value; } \
  BUILTIN float half_##name(float x) { return value; }   \
  ELEMENTWISE_1(float, native_##name, float)             \
  ELEMENTWISE_1(float, half_##name, float)
#define BINARY(name, value)                                       \
  BUILTIN float native_##name(float x, float y) { return value; } \
  BUILTIN float half_##name(float x, float y) { return value; }   \
  ELEMENTWISE_2(float, native_##name, float, float)               \
  ELEMENTWISE_2(float, half_##name, float, float)

UNARY(cos, cos(x))
UNARY(sin, sin(x))
UNARY(tan, tan(x))
UNARY(exp, exp(x))
UNARY(exp2, exp2(x))
UNARY(exp10, exp10(x))
UNARY(log, log(x))
UNARY(log2, log2(x))
UNARY(log10, log10(x))
UNARY(recip, 1 / x)
UNARY(sqrt, sqrt(x))
UNARY(rsqrt, rsqrt(x))
BINARY(divide, x / y)
BINARY(powr, powr(x, y))
