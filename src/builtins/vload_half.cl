// Loads and stores of numbers that memory holds in half precision.

#include "builtins/rounding.h"

/// The elements between one aligned vector and the next.
#define ALIGNED_STRIDE(N) (N == 3 ? 4 : N)

#define LOAD_LANE(lane, ...) vload_half(lane, from)
#define VECTOR_LOAD(N, Space)                                              \
  BUILTIN float##N vload_half##N(size_t offset, const Space half* from) {  \
    from += N * offset;                                                    \
    return (float##N)(LANES_##N(LOAD_LANE));                               \
  }                                                                        \
  BUILTIN float##N vloada_half##N(size_t offset, const Space half* from) { \
    return vload_half##N(0, from + ALIGNED_STRIDE(N) * offset);            \
  }

#define LOADS(Space, ...)                                                                  \
  BUILTIN float vload_half(size_t offset, const Space half* from) { return from[offset]; } \
  VECTOR_WIDTHS(VECTOR_LOAD, Space)

READABLE_SPACES(LOADS)

#define STORE_LANE(lane, suffix) vstore_half##suffix(value[lane], lane, to)
#define VECTOR_STORE(N, Space, T, suffix)                                           \
  BUILTIN void vstore_half##N##suffix(T##N value, size_t offset, Space half* to) {  \
    to += N * offset;                                                               \
    LANES_##N(STORE_LANE, suffix);                                                  \
  }                                                                                 \
  BUILTIN void vstorea_half##N##suffix(T##N value, size_t offset, Space half* to) { \
    vstore_half##N##suffix(value, 0, to + ALIGNED_STRIDE(N) * offset);              \
  }

#define STORES(Space, T, suffix, rounding)                                                                            \
  BUILTIN void vstore_half##suffix(T value, size_t offset, Space half* to) { to[offset] = to_half(value, rounding); } \
  VECTOR_WIDTHS(VECTOR_STORE, Space, T, suffix)

#define ROUNDED_STORES(suffix, rounding, ...) \
  WRITABLE_SPACES(STORES, float, suffix, rounding) WRITABLE_SPACES(STORES, double, suffix, rounding)

ROUNDED_STORES(, kToNearest)
ROUNDINGS(ROUNDED_STORES)
