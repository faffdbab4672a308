// The integer functions. Signed overflow wraps: the library is compiled with -fwrapv.

#include "builtins/overloads.h"

#define CLAMP(N, T) \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return min(max(x, low), high); }

#define INTEGER_FUNCTIONS(T, S, U)                                                    \
  BUILTIN U abs(T x) { return x < 0 ? -x : x; }                                       \
  BUILTIN U abs_diff(T x, T y) { return (x < y ? y : x) - (x < y ? x : y); }          \
  BUILTIN T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }         \
  BUILTIN T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }         \
  BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                       \
  BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }                      \
  BUILTIN T clz(T x) { return __builtin_elementwise_clzg((U)x, (U)BITS_OF(T)); }      \
  BUILTIN T ctz(T x) { return __builtin_elementwise_ctzg((U)x, (U)BITS_OF(T)); }      \
  BUILTIN T popcount(T x) { return __builtin_elementwise_popcount((U)x); }            \
  BUILTIN T rotate(T x, T y) { return __builtin_elementwise_fshl((U)x, (U)x, (U)y); } \
  BUILTIN T mad_hi(T x, T y, T z) { return mul_hi(x, y) + z; }                        \
  ELEMENTWISE_1(U, abs, T)                                                            \
  ELEMENTWISE_2(U, abs_diff, T, T)                                                    \
  ELEMENTWISE_2(T, add_sat, T, T)                                                     \
  ELEMENTWISE_2(T, sub_sat, T, T)                                                     \
  ELEMENTWISE_2(T, hadd, T, T)                                                        \
  ELEMENTWISE_2(T, rhadd, T, T)                                                       \
  ELEMENTWISE_1(T, clz, T)                                                            \
  ELEMENTWISE_1(T, ctz, T)                                                            \
  ELEMENTWISE_1(T, popcount, T)                                                       \
  ELEMENTWISE_2(T, rotate, T, T)                                                      \
  ELEMENTWISE_2(T, mul_hi, T, T)                                                      \
  ELEMENTWISE_3(T, mad_hi, T, T, T)                                                   \
  ELEMENTWISE_3(T, mad_sat, T, T, T)                                                  \
  ORDERING(INTEGER, T)                                                                \
  ALL_WIDTHS(CLAMP, T)

INTEGER_TYPES(INTEGER_FUNCTIONS)

#define THROUGH_WIDER_TYPE(T, U, Wide)                                                                \
  BUILTIN T mul_hi(T x, T y) { return (Wide)((Wide)x * (Wide)y) >> BITS_OF(T); }                      \
  BUILTIN T mad_sat(T x, T y, T z) { return convert_##T##_sat((Wide)((Wide)x * (Wide)y + (Wide)z)); } \
  BUILTIN Wide upsample(T high, U low) { return (Wide)high << BITS_OF(T) | (Wide)low; }               \
  ELEMENTWISE_2(Wide, upsample, T, U)

THROUGH_WIDER_TYPE(char, uchar, short)
THROUGH_WIDER_TYPE(uchar, uchar, ushort)
THROUGH_WIDER_TYPE(short, ushort, int)
THROUGH_WIDER_TYPE(ushort, ushort, uint)
THROUGH_WIDER_TYPE(int, uint, long)
THROUGH_WIDER_TYPE(uint, uint, ulong)

// Four products of 32-bit halves, which vector units have.
BUILTIN ulong mul_hi(ulong x, ulong y) {
  const ulong x_low = (uint)x, x_high = x >> 32;
  const ulong y_low = (uint)y, y_high = y >> 32;
  const ulong first = x_high * y_low + (x_low * y_low >> 32);
  const ulong second = x_low * y_high + (uint)first;
  return x_high * y_high + (first >> 32) + (second >> 32);
}

BUILTIN long mul_hi(long x, long y) { return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x); }

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  const ulong low = add_sat(x * y, z);
  return mul_hi(x, y) != 0 ? ULONG_MAX : low;
}

BUILTIN long mad_sat(long x, long y, long z) {
  const long low = x * y + z;
  const long high = mul_hi(x, y) + (z >> 63) + ((ulong)low < (ulong)z);
  const long limit = high < 0 ? LONG_MIN : LONG_MAX;
  return high == low >> 63 ? low : limit;
}

// Operands beyond 24 bits may give any result, so a full multiply serves.
#define MULTIPLY_24(N, T)                              \
  BUILTIN T##N mul24(T##N x, T##N y) { return x * y; } \
  BUILTIN T##N mad24(T##N x, T##N y, T##N z) { return x * y + z; }

ALL_WIDTHS(MULTIPLY_24, int)
ALL_WIDTHS(MULTIPLY_24, uint)

// A field may be empty or the whole number, and a shift takes its count modulo the width.
#define LOW_BITS(U, count) (count < BITS_OF(U) ? (U)(((U)1 << count) - 1) : MAX_OF(U))

#define BIT_FIELDS(N, T, S, U)                                                                             \
  BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {                          \
    const T field = LOW_BITS(U, count) << offset;                                                          \
    return (base & (T)~field) | (insert << (T)offset & field);                                             \
  }                                                                                                        \
  BUILTIN U##N bitfield_extract_unsigned(T##N base, uint offset, uint count) {                             \
    return __builtin_astype(base, U##N) >> (U)offset & (U)LOW_BITS(U, count);                              \
  }                                                                                                        \
  BUILTIN S##N bitfield_extract_signed(T##N base, uint offset, uint count) {                               \
    const U sign = LOW_BITS(U, count) ^ LOW_BITS(U, count) >> 1;                                           \
    return __builtin_astype((U##N)((bitfield_extract_unsigned(base, offset, count) ^ sign) - sign), S##N); \
  }

#define BIT_OPERATIONS(T, S, U)                                                 \
  ALL_WIDTHS(BIT_FIELDS, T, S, U)                                               \
  BUILTIN T bit_reverse(T x) { return __builtin_elementwise_bitreverse((U)x); } \
  ELEMENTWISE_1(T, bit_reverse, T)

INTEGER_TYPES(BIT_OPERATIONS)

#define DOT_PRODUCTS(Result, X, Y, signs)                                                               \
  BUILTIN Result dot(X p, Y q) { return p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w; }                \
  BUILTIN Result dot_acc_sat(X p, Y q, Result sum) { return add_sat(dot(p, q), sum); }                  \
  BUILTIN Result dot_4x8packed_##signs##_##Result(uint p, uint q) { return dot(as_##X(p), as_##Y(q)); } \
  BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint p, uint q, Result sum) {                 \
    return dot_acc_sat(as_##X(p), as_##Y(q), sum);                                                      \
  }

DOT_PRODUCTS(uint, uchar4, uchar4, uu)
DOT_PRODUCTS(int, char4, char4, ss)
DOT_PRODUCTS(int, uchar4, char4, us)
DOT_PRODUCTS(int, char4, uchar4, su)
