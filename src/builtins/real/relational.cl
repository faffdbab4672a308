// Comparisons. The operators of the language already give 1 for a true scalar and -1 for a true element.

#include "builtins/real/real.h"

#define RELATIONS(N, T, Bits, Result)                                                                            \
  BUILTIN Result##N isequal(T##N x, T##N y) { return x == y; }                                                   \
  BUILTIN Result##N isnotequal(T##N x, T##N y) { return x != y; }                                                \
  BUILTIN Result##N isgreater(T##N x, T##N y) { return x > y; }                                                  \
  BUILTIN Result##N isgreaterequal(T##N x, T##N y) { return x >= y; }                                            \
  BUILTIN Result##N isless(T##N x, T##N y) { return x < y; }                                                     \
  BUILTIN Result##N islessequal(T##N x, T##N y) { return x <= y; }                                               \
  BUILTIN Result##N islessgreater(T##N x, T##N y) { return (x < y) | (x > y); }                                  \
  BUILTIN Result##N isordered(T##N x, T##N y) { return (x == x) & (y == y); }                                    \
  BUILTIN Result##N isunordered(T##N x, T##N y) { return (x != x) | (y != y); }                                  \
  BUILTIN Result##N isnan(T##N x) { return x != x; }                                                             \
  BUILTIN Result##N isinf(T##N x) { return __builtin_elementwise_abs(x) == INFINITE; }                           \
  BUILTIN Result##N isfinite(T##N x) { return __builtin_elementwise_abs(x) < INFINITE; }                         \
  BUILTIN Result##N isnormal(T##N x) { return isfinite(x) & (__builtin_elementwise_abs(x) >= SMALLEST_NORMAL); } \
  BUILTIN Result##N signbit(T##N x) { return __builtin_astype(x, Bits##N) < (Bits)0; }

#define SCALAR_RELATIONS(...) RELATIONS(, __VA_ARGS__)

SCALAR_RELATIONS(real, real_int, int)
VECTOR_WIDTHS(RELATIONS, real, real_int, real_int)
