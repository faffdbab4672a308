// The functions that the specification calls common.

#include "builtins/real/real.h"

ORDERING(REAL, real)

#define COMMON(N, T)                                                                 \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) {                                  \
    return __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, low), high); \
  }                                                                                  \
  BUILTIN T##N degrees(T##N x) { return x * R(180 / M_PI); }                         \
  BUILTIN T##N radians(T##N x) { return x * R(M_PI / 180); }                         \
  BUILTIN T##N mix(T##N x, T##N y, T##N share) { return mad(y - x, share, x); }      \
  BUILTIN T##N step(T##N edge, T##N x) { return x < edge ? (T##N)0 : (T##N)1; }      \
  BUILTIN T##N smoothstep(T##N low, T##N high, T##N x) {                             \
    const T##N t = clamp((x - low) / (high - low), (T##N)0, (T##N)1);                \
    return t * t * mad(t, (T##N)(-2), (T##N)3);                                      \
  }

ALL_WIDTHS(COMMON, real)
VECTOR_WIDTHS(SCALAR_BLENDS, real)

BUILTIN real sign(real x) { return pick(is_nan(x), 0, with_sign(x == 0 ? 0 : 1, x)); }
UNARY_VECTORS(sign)
