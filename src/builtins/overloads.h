#pragma once

// Macros that spell out a built-in for every type, vector width and address space.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline))

/// Declares a rare path. It is compiled once, and called only for the work-items that take it.
/// The dot in its symbol keeps programs from naming it.
#define DECLARE_SLOW_PATH(Result, name, ...) \
  __attribute__((noinline, const)) Result name(__VA_ARGS__) __asm("__slow." #name "." TEXT(Result))
#define SLOW_PATH(Result, name, ...)            \
  DECLARE_SLOW_PATH(Result, name, __VA_ARGS__); \
  Result name(__VA_ARGS__)

#define RARELY(condition) __builtin_expect(condition, false)

#define TEXT(name) #name
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// Each list calls M once per entry, with the entry first and the other arguments after it.

#define VECTOR_WIDTHS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define ALL_WIDTHS(M, ...) M(, __VA_ARGS__) VECTOR_WIDTHS(M, __VA_ARGS__)

#define SHARED_SPACES(M, ...) M(global, __VA_ARGS__) M(local, __VA_ARGS__)
#define SHARED_OR_GENERIC(M, ...) SHARED_SPACES(M, __VA_ARGS__) M(generic, __VA_ARGS__)
#define WRITABLE_SPACES(M, ...) \
  M(private, __VA_ARGS__) M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(generic, __VA_ARGS__)
#define READABLE_SPACES(M, ...) WRITABLE_SPACES(M, __VA_ARGS__) M(constant, __VA_ARGS__)

// clang-format off
/// An entry is a type, then the signed and the unsigned integer of its size.
#define INTEGER_TYPES(M)                         \
  M(char, char, uchar) M(uchar, char, uchar)     \
  M(short, short, ushort) M(ushort, short, ushort) \
  M(int, int, uint) M(uint, int, uint)           \
  M(long, long, ulong) M(ulong, long, ulong)
#define REAL_TYPES(M) M(half, short, ushort) M(float, int, uint) M(double, long, ulong)
#define ALL_TYPES(M) INTEGER_TYPES(M) REAL_TYPES(M)
// clang-format on

#define BITS_OF(T) (8 * (int)sizeof(T))
#define IS_SIGNED(T) ((T)(-1) < (T)0)
#define MAX_OF(T) ((T)(ULONG_MAX >> (64 - BITS_OF(T) + IS_SIGNED(T))))
#define MIN_OF(T) ((T)~MAX_OF(T))

/// LANES_N(E, ...) is the comma-separated list E(0, ...), E(1, ...) up to N - 1.
#define LANES_2(E, ...) E(0, __VA_ARGS__), E(1, __VA_ARGS__)
#define LANES_3(E, ...) LANES_2(E, __VA_ARGS__), E(2, __VA_ARGS__)
#define LANES_4(E, ...) LANES_3(E, __VA_ARGS__), E(3, __VA_ARGS__)
#define LANES_8(E, ...) \
  LANES_4(E, __VA_ARGS__), E(4, __VA_ARGS__), E(5, __VA_ARGS__), E(6, __VA_ARGS__), E(7, __VA_ARGS__)
#define LANES_16(E, ...)                                                                                 \
  LANES_8(E, __VA_ARGS__), E(8, __VA_ARGS__), E(9, __VA_ARGS__), E(10, __VA_ARGS__), E(11, __VA_ARGS__), \
      E(12, __VA_ARGS__), E(13, __VA_ARGS__), E(14, __VA_ARGS__), E(15, __VA_ARGS__)

#define CALL_1(lane, name) name(x[lane])
#define CALL_2(lane, name) name(x[lane], y[lane])
#define CALL_3(lane, name) name(x[lane], y[lane], z[lane])

#define VECTOR_1(N, R, name, X) \
  BUILTIN R##N name(X##N x) { return (R##N)(LANES_##N(CALL_1, name)); }
#define VECTOR_2(N, R, name, X, Y) \
  BUILTIN R##N name(X##N x, Y##N y) { return (R##N)(LANES_##N(CALL_2, name)); }
#define VECTOR_3(N, R, name, X, Y, Z) \
  BUILTIN R##N name(X##N x, Y##N y, Z##N z) { return (R##N)(LANES_##N(CALL_3, name)); }

/// Defines the vector overloads of a scalar function, given its result, name and parameter types.
#define ELEMENTWISE_1(...) VECTOR_WIDTHS(VECTOR_1, __VA_ARGS__)
#define ELEMENTWISE_2(...) VECTOR_WIDTHS(VECTOR_2, __VA_ARGS__)
#define ELEMENTWISE_3(...) VECTOR_WIDTHS(VECTOR_3, __VA_ARGS__)

/// An overload whose second argument is one scalar for all elements.
#define SCALAR_SECOND(N, T, name, Y) \
  BUILTIN T##N name(T##N x, Y y) { return name(x, (Y##N)y); }

#define SCALAR_CLAMP(N, T) \
  BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }

#define SCALAR_BLENDS(N, T)                                                    \
  BUILTIN T##N mix(T##N x, T##N y, T share) { return mix(x, y, (T##N)share); } \
  BUILTIN T##N step(T edge, T##N x) { return step((T##N)edge, x); }            \
  BUILTIN T##N smoothstep(T low, T high, T##N x) { return smoothstep((T##N)low, (T##N)high, x); }

/// min and max, and the vector overloads of them and of clamp that take scalar bounds. KIND is INTEGER or REAL.
#define INTEGER_MIN_MAX(N, T)                                \
  BUILTIN T##N min(T##N x, T##N y) { return y < x ? y : x; } \
  BUILTIN T##N max(T##N x, T##N y) { return x < y ? y : x; }
// The specification leaves a NaN open. GPUs drop it, and programs rely on that.
#define REAL_MIN_MAX(N, T)                                                        \
  BUILTIN T##N min(T##N x, T##N y) { return __builtin_elementwise_minnum(x, y); } \
  BUILTIN T##N max(T##N x, T##N y) { return __builtin_elementwise_maxnum(x, y); }
#define ORDERING(KIND, T)                 \
  ALL_WIDTHS(KIND##_MIN_MAX, T)           \
  VECTOR_WIDTHS(SCALAR_SECOND, T, min, T) \
  VECTOR_WIDTHS(SCALAR_SECOND, T, max, T) \
  VECTOR_WIDTHS(SCALAR_CLAMP, T)
