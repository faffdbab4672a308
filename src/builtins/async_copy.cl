// Copies between global and local memory. The work-items of a group share a copy out and make it at once, so waiting
// for it is a barrier, and an event carries nothing.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

HELPER size_t group_size(void) { return __claro_local_size(0) * __claro_local_size(1) * __claro_local_size(2); }

#define COPY(T, To, From, to_stride, from_stride)                                                          \
  BUILTIN event_t async_work_group_strided_copy(To T* to, const From T* from, size_t count, size_t stride, \
                                                event_t event) {                                           \
    for (size_t i = get_local_linear_id(); i < count; i += group_size())                                   \
      to[i * (to_stride)] = from[i * (from_stride)];                                                       \
    return event;                                                                                          \
  }                                                                                                        \
  BUILTIN event_t async_work_group_copy(To T* to, const From T* from, size_t count, event_t event) {       \
    return async_work_group_strided_copy(to, from, count, 1, event);                                       \
  }

// The specification has vectors of three copied as vectors of four.
#define COPY_AS_FOUR(T, To, From)                                                                                  \
  BUILTIN event_t async_work_group_strided_copy(To T##3 * to, const From T##3 * from, size_t count, size_t stride, \
                                                event_t event) {                                                   \
    return async_work_group_strided_copy((To T##4 *)to, (const From T##4 *)from, count, stride, event);            \
  }                                                                                                                \
  BUILTIN event_t async_work_group_copy(To T##3 * to, const From T##3 * from, size_t count, event_t event) {       \
    return async_work_group_strided_copy(to, from, count, 1, event);                                               \
  }

#define BOTH_WAYS(T) COPY(T, local, global, 1, stride) COPY(T, global, local, stride, 1)

#define PREFETCH(N, T) \
  BUILTIN void prefetch(const global T##N* from, size_t count) {}

// clang-format off
#define COPIES(T, ...)                                                         \
  BOTH_WAYS(T) BOTH_WAYS(T##2) BOTH_WAYS(T##4) BOTH_WAYS(T##8) BOTH_WAYS(T##16) \
  COPY_AS_FOUR(T, local, global) COPY_AS_FOUR(T, global, local)                \
  ALL_WIDTHS(PREFETCH, T)
// clang-format on

ALL_TYPES(COPIES)

BUILTIN __attribute__((convergent)) void wait_group_events(int count, private event_t* events) { __claro_barrier(); }
BUILTIN __attribute__((convergent)) void wait_group_events(int count, generic event_t* events) { __claro_barrier(); }
