// Work-group functions. Each sub-group scans its own lanes, and the sub-groups' totals meet in local memory.
// Every function ends with a barrier, so that the next may use that memory at once.

#include "builtins/collective.h"

#define SLOTS(T) ((local T*)__claro_group_scratch())

// Leaves in each sub-group's slot the total up to and including that sub-group.
#define SHARE_TOTALS(operation, T)                                      \
  HELPER void share_totals_##operation(T scanned) {                     \
    SLOTS(T)[__claro_sub_group_id()] = from_lane(scanned, last_lane()); \
    __claro_barrier();                                                  \
    if (__claro_sub_group_id() == 0 & __claro_lane() == 0) {            \
      T total = SLOTS(T)[0];                                            \
      for (uint i = 1; i < sub_groups_for(items_in_group()); ++i)       \
        SLOTS(T)[i] = total = combine_##operation(total, SLOTS(T)[i]);  \
    }                                                                   \
    __claro_barrier();                                                  \
  }

#define COLLECTIVES(operation, T)                                                                         \
  SHARE_TOTALS(operation, T)                                                                              \
  HELPER T after_earlier_##operation(T scanned, T own) {                                                  \
    share_totals_##operation(scanned);                                                                    \
    if (__claro_sub_group_id() > 0) own = combine_##operation(SLOTS(T)[__claro_sub_group_id() - 1], own); \
    __claro_barrier();                                                                                    \
    return own;                                                                                           \
  }                                                                                                       \
  BUILTIN T work_group_reduce_##operation(T x) {                                                          \
    share_totals_##operation(scan_##operation(x));                                                        \
    const T total = SLOTS(T)[sub_groups_for(items_in_group()) - 1];                                       \
    __claro_barrier();                                                                                    \
    return total;                                                                                         \
  }                                                                                                       \
  BUILTIN T work_group_scan_inclusive_##operation(T x) {                                                  \
    const T scanned = scan_##operation(x);                                                                \
    return after_earlier_##operation(scanned, scanned);                                                   \
  }                                                                                                       \
  BUILTIN T work_group_scan_exclusive_##operation(T x) {                                                  \
    const T scanned = scan_##operation(x);                                                                \
    return after_earlier_##operation(scanned, shift_scan_##operation(scanned));                           \
  }

#define FUNCTIONS(T, ...)                                                                                      \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                                      \
    if (__claro_local_id(0) == x & __claro_local_id(1) == y & __claro_local_id(2) == z) *SLOTS(T) = value;     \
    __claro_barrier();                                                                                         \
    value = *SLOTS(T);                                                                                         \
    __claro_barrier();                                                                                         \
    return value;                                                                                              \
  }                                                                                                            \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
  BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }           \
  OPERATIONS(COLLECTIVES, T)

ALL_TYPES(FUNCTIONS)
SPIRV_OPERATIONS(COLLECTIVES)

BUILTIN int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }
BUILTIN int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }
