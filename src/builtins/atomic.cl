// The atomic functions of OpenCL C 1.2 and of its extensions.
//
// The specification makes them all relaxed. Programs build locks from the two exchanges and count on the order that
// other CPU drivers happen to give, so there those two acquire and release.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

#define UPDATE(Space, T, name, operation)                                     \
  BUILTIN T name(volatile Space T* object, T operand) {                       \
    return __atomic_##operation((Space T*)object, operand, __ATOMIC_RELAXED); \
  }

#define ATOMICS(Space, T, prefix)                                                                               \
  UPDATE(Space, T, prefix##_add, fetch_add)                                                                     \
  UPDATE(Space, T, prefix##_sub, fetch_sub)                                                                     \
  UPDATE(Space, T, prefix##_min, fetch_min)                                                                     \
  UPDATE(Space, T, prefix##_max, fetch_max)                                                                     \
  UPDATE(Space, T, prefix##_and, fetch_and)                                                                     \
  UPDATE(Space, T, prefix##_or, fetch_or)                                                                       \
  UPDATE(Space, T, prefix##_xor, fetch_xor)                                                                     \
  BUILTIN T prefix##_inc(volatile Space T* object) { return prefix##_add(object, (T)1); }                       \
  BUILTIN T prefix##_dec(volatile Space T* object) { return prefix##_sub(object, (T)1); }                       \
  BUILTIN T prefix##_xchg(volatile Space T* object, T value) {                                                  \
    if (__claro_on_gpu()) return __atomic_exchange_n((Space T*)object, value, __ATOMIC_RELAXED); \
    return __atomic_exchange_n((Space T*)object, value, __ATOMIC_ACQ_REL);                                      \
  }                                                                                                             \
  BUILTIN T prefix##_cmpxchg(volatile Space T* object, T expected, T value) {                                   \
    if (__claro_on_gpu()) \
      __atomic_compare_exchange_n((Space T*)object, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    else \
      __atomic_compare_exchange_n((Space T*)object, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE); \
    return expected;                                                                                            \
  }

// C++ for OpenCL has them for generic pointers, and some drivers have the longer names for 64 bits.
#define BOTH_NAMES(T)                    \
  SHARED_OR_GENERIC(ATOMICS, T, atomic) \
  SHARED_OR_GENERIC(ATOMICS, T, atom)

BOTH_NAMES(int)
BOTH_NAMES(uint)
BOTH_NAMES(long)
BOTH_NAMES(ulong)

#define EXCHANGE_FLOAT(Space, ...)                                              \
  BUILTIN float atomic_xchg(volatile Space float* object, float value) {        \
    return as_float(atomic_xchg((volatile Space uint*)object, as_uint(value))); \
  }

SHARED_OR_GENERIC(EXCHANGE_FLOAT)
