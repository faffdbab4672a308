// Lengths and products of vectors.

#include "builtins/real/real.h"

BUILTIN real dot(real p, real q) { return p * q; }
BUILTIN real dot(real2 p, real2 q) { return mul_add(p.y, q.y, p.x * q.x); }
BUILTIN real dot(real3 p, real3 q) { return mul_add(p.z, q.z, mul_add(p.y, q.y, p.x * q.x)); }
BUILTIN real dot(real4 p, real4 q) { return mul_add(p.w, q.w, mul_add(p.z, q.z, mul_add(p.y, q.y, p.x * q.x))); }

// Not fused, so that the product of a vector with itself is exactly zero.
BUILTIN real3 cross(real3 p, real3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; }
BUILTIN real4 cross(real4 p, real4 q) { return (real4)(cross(p.xyz, q.xyz), 0); }

/// Whether a sum of squares overflowed, or is so small that underflow may have cost it digits.
HELPER bool out_of_range(real squares) { return squares < BY_PRECISION(0x1p-100f, 0x1p-960) | squares == INFINITE; }

/// The power of two that brings a vector with such a sum back in range.
HELPER real rescaling(bool enlarge) {
  const real factor = BY_PRECISION(0x1p90f, 0x1p600);
  return pick(enlarge, factor, 1 / factor);
}

#define LENGTHS(V)                                                                                        \
  BUILTIN real length(V p) {                                                                              \
    real squares = dot(p, p), factor = 1;                                                                 \
    if (RARELY(out_of_range(squares))) {                                                                  \
      p *= rescaling(squares < 1);                                                                        \
      factor = rescaling(squares > 1);                                                                    \
      squares = dot(p, p);                                                                                \
    }                                                                                                     \
    return square_root(squares) * factor;                                                                 \
  }                                                                                                       \
  HELPER V normalize_extreme(V p, bool small) {                                                           \
    const V infinite_axes = copysign(isinf(p) ? (V)1 : (V)0, p);                                          \
    const V scaled = p * rescaling(small);                                                                \
    const real squares = dot(scaled, scaled);                                                             \
    if (squares == 0) return p;                                                                           \
    if (squares == INFINITE) return infinite_axes * (1 / square_root(dot(infinite_axes, infinite_axes))); \
    /* Shrinking comes last, or a small element would underflow on the way. */                            \
    const real inverse = 1 / square_root(squares);                                                        \
    return small ? scaled * inverse : p * inverse * rescaling(false);                                     \
  }                                                                                                       \
  BUILTIN V normalize(V p) {                                                                              \
    const real squares = dot(p, p);                                                                       \
    if (RARELY(out_of_range(squares))) return normalize_extreme(p, squares < 1);                          \
    return p * inverse_square_root(squares);                                                                \
  }                                                                                                       \
  BUILTIN real distance(V p, V q) { return length(p - q); }

LENGTHS(real2)
LENGTHS(real3)
LENGTHS(real4)

BUILTIN real length(real p) { return magnitude(p); }
BUILTIN real distance(real p, real q) { return magnitude(p - q); }
BUILTIN real normalize(real p) { return pick(magnitude(p) > 0, with_sign(1, p), p); }

BUILTIN real hypot(real x, real y) {
  return pick(magnitude(x) == INFINITE | magnitude(y) == INFINITE, INFINITE, length((real2)(x, y)));
}
BINARY_VECTORS(hypot)

#if REAL_BITS == 32
#define FAST_LENGTHS(V)                                                \
  BUILTIN float fast_length(V p) { return half_sqrt(dot(p, p)); }    \
  BUILTIN float fast_distance(V p, V q) { return fast_length(p - q); } \
  BUILTIN V fast_normalize(V p) {                                      \
    const float squares = dot(p, p);                                   \
    return p * pick(squares == 0, 1, inverse_square_root(squares));        \
  }

FAST_LENGTHS(float)
FAST_LENGTHS(float2)
FAST_LENGTHS(float3)
FAST_LENGTHS(float4)
#endif
