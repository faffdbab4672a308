#pragma once

// What the sub-group and work-group functions share.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

HELPER uint items_in_group(void) { return __claro_local_size(0) * __claro_local_size(1) * __claro_local_size(2); }
HELPER uint sub_groups_for(uint items) { return (items + __claro_sub_group_width() - 1) / __claro_sub_group_width(); }
HELPER uint last_lane(void) {
  const uint left = items_in_group() - __claro_sub_group_id() * __claro_sub_group_width();
  return (left < __claro_sub_group_width() ? left : __claro_sub_group_width()) - 1;
}

/// In a function that a part of a sub-group may call.
#define FOR_SOME(result) (__claro_for_some_lanes(), result)

/// from_lane(x, lane) is `x` as another work-item of the sub-group has it.
#define FROM_LANE(T, Signed, Bits)                                               \
  HELPER T from_lane(T x, uint lane) {                                           \
    const ulong bits = as_##Bits(x);                                             \
    ulong moved = __claro_shuffle((uint)bits, lane);                             \
    if (sizeof(T) == 8) moved |= (ulong)__claro_shuffle(bits >> 32, lane) << 32; \
    return as_##T((Bits)moved);                                                  \
  }
ALL_TYPES(FROM_LANE)

// An operation is a function `combine_NAME` and its identity, `neutral_NAME`.
#define INTEGER_OPERATIONS(T, ...)                         \
  HELPER T combine_add(T a, T b) { return a + b; }         \
  HELPER T combine_min(T a, T b) { return b < a ? b : a; } \
  HELPER T combine_max(T a, T b) { return a < b ? b : a; } \
  HELPER T neutral_add(T x) { return 0; }                  \
  HELPER T neutral_min(T x) { return MAX_OF(T); }          \
  HELPER T neutral_max(T x) { return MIN_OF(T); }
#define REAL_OPERATIONS(T, ...)                         \
  HELPER T combine_add(T a, T b) { return a + b; }      \
  HELPER T combine_min(T a, T b) { return fmin(a, b); } \
  HELPER T combine_max(T a, T b) { return fmax(a, b); } \
  HELPER T neutral_add(T x) { return 0; }               \
  HELPER T neutral_min(T x) { return INFINITY; }        \
  HELPER T neutral_max(T x) { return -INFINITY; }
INTEGER_TYPES(INTEGER_OPERATIONS)
REAL_TYPES(REAL_OPERATIONS)

#define PRODUCT(T)                                 \
  HELPER T combine_mul(T a, T b) { return a * b; } \
  HELPER T neutral_mul(T x) { return 1; }
#define BITWISE_OPERATIONS(T)                      \
  HELPER T combine_and(T a, T b) { return a & b; } \
  HELPER T combine_or(T a, T b) { return a | b; }  \
  HELPER T combine_xor(T a, T b) { return a ^ b; } \
  HELPER T neutral_and(T x) { return MAX_OF(T); }  \
  HELPER T neutral_or(T x) { return 0; }           \
  HELPER T neutral_xor(T x) { return 0; }

#define UNSIGNED_TYPES(M) M(uchar) M(ushort) M(uint) M(ulong)
UNSIGNED_TYPES(PRODUCT)
UNSIGNED_TYPES(BITWISE_OPERATIONS)
PRODUCT(half)
PRODUCT(float)
PRODUCT(double)

#define OPERATIONS(M, T) M(add, T) M(min, T) M(max, T)

// Those that only SPIR-V has for a whole group. It needs no signed forms of them.
// clang-format off
#define OF_UNSIGNED(M, T) M(mul, T) M(and, T) M(or, T) M(xor, T)
#define SPIRV_OPERATIONS(M)                                                               \
  OF_UNSIGNED(M, uchar) OF_UNSIGNED(M, ushort) OF_UNSIGNED(M, uint) OF_UNSIGNED(M, ulong) \
  M(mul, half) M(mul, float) M(mul, double)
// clang-format on

// A lane only takes from the lanes below it, so a short sub-group needs no special case.
#define SCAN_STEP(operation, distance)                                   \
  if (distance < __claro_sub_group_width()) {                            \
    const __auto_type earlier = from_lane(x, __claro_lane() - distance); \
    const __auto_type sum = combine_##operation(earlier, x);             \
    x = __claro_lane() >= distance ? sum : x;                            \
  }
// clang-format off
#define SCAN(operation, T)                                                     \
  HELPER T scan_##operation(T x) {                                             \
    SCAN_STEP(operation, 1) SCAN_STEP(operation, 2) SCAN_STEP(operation, 4)    \
    SCAN_STEP(operation, 8) SCAN_STEP(operation, 16)                           \
    return x;                                                                  \
  }                                                                            \
  HELPER T shift_scan_##operation(T inclusive) {                               \
    const T earlier = from_lane(inclusive, __claro_lane() - 1);                \
    return __claro_lane() == 0 ? neutral_##operation(inclusive) : earlier;     \
  }
// clang-format on
#define SCANS(T, ...) OPERATIONS(SCAN, T)
ALL_TYPES(SCANS)
SPIRV_OPERATIONS(SCAN)
