// Sub-group functions on the active lanes or on clusters of lanes: rotations, reductions and scans.

#include "builtins/collective.h"

#define ROTATIONS(T, ...)                                                      \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint cluster) {         \
    const uint lane = __claro_lane(), within = cluster - 1;                    \
    return FOR_SOME(from_lane(x, (lane & ~within) | (lane + delta & within))); \
  }                                                                            \
  BUILTIN T sub_group_rotate(T x, int delta) { return FOR_SOME(from_lane(x, __claro_lane() + delta)); }

ALL_TYPES(ROTATIONS)

/// Combines the values of the active lanes from `first` up to but not including `end`. Each lane has its own bounds.
#define FOLD(operation, T)                                                     \
  BUILTIN T sub_group_fold_##operation(T x, uint first, uint end) {            \
    T total = neutral_##operation(x);                                          \
    const uint active = FOR_SOME(__claro_ballot(true));                        \
    for (uint lane = 0; lane < __claro_sub_group_width(); ++lane) {            \
      const T with = combine_##operation(total, from_lane(x, lane));           \
      total = (active >> lane & 1) & lane >= first & lane < end ? with : total; \
    }                                                                          \
    return total;                                                              \
  }

#define FOLDS(T, ...) OPERATIONS(FOLD, T)
ALL_TYPES(FOLDS)
SPIRV_OPERATIONS(FOLD)

// Each form in OpenCL C is a fold of `value`, which is `x` in a type that has that fold.
#define FORMS(name, T, operation, value)                                                                         \
  BUILTIN T sub_group_non_uniform_reduce_##name(T x) { return sub_group_fold_##operation(value, 0, UINT_MAX); }  \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##name(T x) {                                                   \
    return sub_group_fold_##operation(value, 0, __claro_lane() + 1);                                             \
  }                                                                                                              \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##name(T x) {                                                   \
    return sub_group_fold_##operation(value, 0, __claro_lane());                                                 \
  }                                                                                                              \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint cluster) {                                               \
    const uint first = __claro_lane() & -cluster;                                                                \
    return sub_group_fold_##operation(value, first, first + cluster);                                            \
  }

#define PLAIN_FORMS(operation, T) FORMS(operation, T, operation, x)
#define REAL_FORMS(T, ...) OPERATIONS(PLAIN_FORMS, T) PLAIN_FORMS(mul, T)
// clang-format off
#define INTEGER_FORMS(T, Signed, Bits)                    \
  OPERATIONS(PLAIN_FORMS, T)                              \
  FORMS(mul, T, mul, (Bits)x) FORMS(and, T, and, (Bits)x) \
  FORMS(or, T, or, (Bits)x) FORMS(xor, T, xor, (Bits)x)
// clang-format on
REAL_TYPES(REAL_FORMS)
INTEGER_TYPES(INTEGER_FORMS)

// These need no more than a ballot.

HELPER uint lanes_between(uint first, uint end) { return ((1UL << min(end, 32U)) - 1) >> first << first; }
HELPER int holds_and(int x, uint lanes) { return FOR_SOME((__claro_ballot(!x) & lanes) == 0); }
HELPER int holds_or(int x, uint lanes) { return FOR_SOME((__claro_ballot(x) & lanes) != 0); }
HELPER int holds_xor(int x, uint lanes) { return FOR_SOME(__builtin_popcount(__claro_ballot(x) & lanes) & 1); }

#define LOGICAL_FORMS(operation)                                                                                \
  BUILTIN int sub_group_non_uniform_reduce_logical_##operation(int x) { return holds_##operation(x, UINT_MAX); } \
  BUILTIN int sub_group_non_uniform_scan_inclusive_logical_##operation(int x) {                                 \
    return holds_##operation(x, lanes_between(0, __claro_lane() + 1));                                          \
  }                                                                                                             \
  BUILTIN int sub_group_non_uniform_scan_exclusive_logical_##operation(int x) {                                 \
    return holds_##operation(x, lanes_between(0, __claro_lane()));                                              \
  }                                                                                                             \
  BUILTIN int sub_group_clustered_reduce_logical_##operation(int x, uint cluster) {                             \
    const uint first = __claro_lane() & -cluster;                                                               \
    return holds_##operation(x, lanes_between(first, first + cluster));                                         \
  }
LOGICAL_FORMS(and)
LOGICAL_FORMS(or)
LOGICAL_FORMS(xor)
