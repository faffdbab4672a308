// The atomic functions that OpenCL C 2.0 took from C11. Every scope is treated as the widest.

#include "builtins/overloads.h"

#define UNPACK(...) __VA_ARGS__

// The two shorter spellings of a function, which leave out the scope and the order.
#define DEFAULTS(Result, name, parameters, ...)                           \
  BUILTIN Result name##_explicit(UNPACK parameters, memory_order order) { \
    return name##_explicit(__VA_ARGS__, order, memory_scope_device);      \
  }                                                                       \
  BUILTIN Result name(UNPACK parameters) { return name##_explicit(__VA_ARGS__, memory_order_seq_cst); }

#define FETCH(Space, T, Operand, operation)                                                         \
  BUILTIN T atomic_fetch_##operation##_explicit(volatile Space atomic_##T* object, Operand operand, \
                                                memory_order order, memory_scope scope) {           \
    return __atomic_fetch_##operation((Space T*)object, (T)operand, order);                         \
  }                                                                                                 \
  DEFAULTS(T, atomic_fetch_##operation, (volatile Space atomic_##T * object, Operand operand), object, operand)

#define ARITHMETIC(Space, T, Operand) \
  FETCH(Space, T, Operand, add)       \
  FETCH(Space, T, Operand, sub)       \
  FETCH(Space, T, Operand, min)       \
  FETCH(Space, T, Operand, max)       \
  FETCH(Space, T, Operand, and)       \
  FETCH(Space, T, Operand, or)        \
  FETCH(Space, T, Operand, xor)

SHARED_OR_GENERIC(ARITHMETIC, int, int)
SHARED_OR_GENERIC(ARITHMETIC, uint, uint)
SHARED_OR_GENERIC(ARITHMETIC, long, long)
SHARED_OR_GENERIC(ARITHMETIC, ulong, ulong)
// For atomic_uintptr_t and atomic_intptr_t, which take operands of the other signedness too.
SHARED_OR_GENERIC(ARITHMETIC, ulong, long)
SHARED_OR_GENERIC(ARITHMETIC, long, ulong)

// cl_ext_float_atomics
#define REAL_ARITHMETIC(Space, T) \
  FETCH(Space, T, T, add)         \
  FETCH(Space, T, T, sub)         \
  FETCH(Space, T, T, min)         \
  FETCH(Space, T, T, max)

SHARED_OR_GENERIC(REAL_ARITHMETIC, float)
SHARED_OR_GENERIC(REAL_ARITHMETIC, double)

// Never fails spuriously, so it serves as the weak form too.
#define COMPARE_EXCHANGE(Expected, Space, T, Bits, name)                                                               \
  BUILTIN bool name##_explicit(volatile Space atomic_##T* object, Expected T* expected, T value, memory_order success, \
                               memory_order failure, memory_scope scope) {                                             \
    Bits seen = as_##Bits(*expected);                                                                                  \
    const bool exchanged = success == memory_order_relaxed && failure == memory_order_relaxed                          \
                               ? __atomic_compare_exchange_n((Space Bits*)object, &seen, as_##Bits(value), false,      \
                                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED)                       \
                               : __atomic_compare_exchange_n((Space Bits*)object, &seen, as_##Bits(value), false,      \
                                                             __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);                      \
    if (!exchanged) *expected = as_##T(seen);                                                                          \
    return exchanged;                                                                                                  \
  }                                                                                                                    \
  BUILTIN bool name##_explicit(volatile Space atomic_##T* object, Expected T* expected, T value, memory_order success, \
                               memory_order failure) {                                                                 \
    return name##_explicit(object, expected, value, success, failure, memory_scope_device);                            \
  }                                                                                                                    \
  BUILTIN bool name(volatile Space atomic_##T* object, Expected T* expected, T value) {                                \
    return name##_explicit(object, expected, value, memory_order_seq_cst, memory_order_seq_cst);                       \
  }

#define ACCESS(Space, T, Bits)                                                                                \
  BUILTIN void atomic_init(volatile Space atomic_##T* object, T value) { *(Space T*)object = value; }         \
  BUILTIN T atomic_load_explicit(volatile Space atomic_##T* object, memory_order order, memory_scope scope) { \
    return as_##T(__atomic_load_n((Space Bits*)object, order));                                               \
  }                                                                                                           \
  BUILTIN void atomic_store_explicit(volatile Space atomic_##T* object, T value, memory_order order,          \
                                     memory_scope scope) {                                                    \
    __atomic_store_n((Space Bits*)object, as_##Bits(value), order);                                           \
  }                                                                                                           \
  BUILTIN T atomic_exchange_explicit(volatile Space atomic_##T* object, T value, memory_order order,          \
                                     memory_scope scope) {                                                    \
    return as_##T(__atomic_exchange_n((Space Bits*)object, as_##Bits(value), order));                         \
  }                                                                                                           \
  DEFAULTS(T, atomic_load, (volatile Space atomic_##T * object), object)                                      \
  DEFAULTS(void, atomic_store, (volatile Space atomic_##T * object, T value), object, value)                  \
  DEFAULTS(T, atomic_exchange, (volatile Space atomic_##T * object, T value), object, value)                  \
  WRITABLE_SPACES(COMPARE_EXCHANGE, Space, T, Bits, atomic_compare_exchange_strong)                           \
  WRITABLE_SPACES(COMPARE_EXCHANGE, Space, T, Bits, atomic_compare_exchange_weak)

SHARED_OR_GENERIC(ACCESS, int, int)
SHARED_OR_GENERIC(ACCESS, uint, uint)
SHARED_OR_GENERIC(ACCESS, long, long)
SHARED_OR_GENERIC(ACCESS, ulong, ulong)
SHARED_OR_GENERIC(ACCESS, float, uint)
SHARED_OR_GENERIC(ACCESS, double, ulong)

#define FLAG(Space, ...)                                                                                              \
  BUILTIN bool atomic_flag_test_and_set_explicit(volatile Space atomic_flag* flag, memory_order order,                \
                                                 memory_scope scope) {                                                \
    return atomic_exchange_explicit(flag, 1, order, scope) != 0;                                                      \
  }                                                                                                                   \
  BUILTIN void atomic_flag_clear_explicit(volatile Space atomic_flag* flag, memory_order order, memory_scope scope) { \
    atomic_store_explicit(flag, 0, order, scope);                                                                     \
  }                                                                                                                   \
  DEFAULTS(bool, atomic_flag_test_and_set, (volatile Space atomic_flag * flag), flag)                                 \
  DEFAULTS(void, atomic_flag_clear, (volatile Space atomic_flag * flag), flag)

SHARED_OR_GENERIC(FLAG)
