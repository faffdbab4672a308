// Comparisons. The operators of the language already give 1 for a true scalar and -1 for a true element.

#include "builtins/overloads.h"

#define RELATIONS(N, T, smallest, Bits, Result)                                                           \
  BUILTIN Result##N isequal(T##N x, T##N y) { return x == y; }                                            \
  BUILTIN Result##N isnotequal(T##N x, T##N y) { return x != y; }                                         \
  BUILTIN Result##N isgreater(T##N x, T##N y) { return x > y; }                                           \
  BUILTIN Result##N isgreaterequal(T##N x, T##N y) { return x >= y; }                                     \
  BUILTIN Result##N isless(T##N x, T##N y) { return x < y; }                                              \
  BUILTIN Result##N islessequal(T##N x, T##N y) { return x <= y; }                                        \
  BUILTIN Result##N islessgreater(T##N x, T##N y) { return (x < y) | (x > y); }                           \
  BUILTIN Result##N isordered(T##N x, T##N y) { return (x == x) & (y == y); }                             \
  BUILTIN Result##N isunordered(T##N x, T##N y) { return (x != x) | (y != y); }                           \
  BUILTIN Result##N isnan(T##N x) { return x != x; }                                                      \
  BUILTIN Result##N isinf(T##N x) { return __builtin_elementwise_abs(x) == (T)INFINITY; }                 \
  BUILTIN Result##N isfinite(T##N x) { return __builtin_elementwise_abs(x) < (T)INFINITY; }               \
  BUILTIN Result##N isnormal(T##N x) { return isfinite(x) & (__builtin_elementwise_abs(x) >= smallest); } \
  BUILTIN Result##N signbit(T##N x) { return __builtin_astype(x, Bits##N) < (Bits)0; }

#define ALL_RELATIONS(T, smallest, Bits) \
  RELATIONS(, T, smallest, Bits, int) VECTOR_WIDTHS(RELATIONS, T, smallest, Bits, Bits)

ALL_RELATIONS(half, HALF_MIN, short)
ALL_RELATIONS(float, FLT_MIN, int)
ALL_RELATIONS(double, DBL_MIN, long)
