// Sub-group functions that only SPIR-V reaches. Values move as unsigned integers of their size.

#include "builtins/collective.h"

#define MOVES(T)                                                                                \
  BUILTIN T sub_group_rotate(T x, uint delta, uint cluster) {                                   \
    const uint lane = __claro_lane(), within = cluster - 1;                                     \
    return FOR_SOME(from_lane(x, (lane & ~within) | (lane + delta & within)));                  \
  }                                                                                             \
  /* Intel's shuffles go on into a second sub-group's worth of values. */                       \
  BUILTIN T sub_group_shuffle_down(T current, T next, uint delta) {                             \
    const uint lane = __claro_lane() + delta;                                                   \
    const T near = from_lane(current, lane), far = from_lane(next, lane);                       \
    return FOR_SOME(lane < __claro_sub_group_width() ? near : far);                             \
  }                                                                                             \
  BUILTIN T sub_group_shuffle_up(T previous, T current, uint delta) {                           \
    const uint lane = __claro_lane() - delta;                                                   \
    const T near = from_lane(current, lane), far = from_lane(previous, lane);                   \
    return FOR_SOME(delta <= __claro_lane() ? near : far);                                      \
  }

UNSIGNED_TYPES(MOVES)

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
