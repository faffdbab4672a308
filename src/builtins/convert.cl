// convert_TYPE, with saturation and rounding.

#include "builtins/rounding.h"

#define TO_INTEGRAL(T)                                                \
  HELPER T to_integral(T x, Rounding rounding) {                      \
    if (rounding == kToNearest) return __builtin_elementwise_rint(x); \
    if (rounding == kUpward) return __builtin_elementwise_ceil(x);    \
    if (rounding == kDownward) return __builtin_elementwise_floor(x); \
    return x; /* the cast that follows truncates */                   \
  }

TO_INTEGRAL(float)
TO_INTEGRAL(double)

/// The power of two just past the largest value of an integer type. Unlike that value, it is exact as a Real.
#define PAST_MAX(Real, Integer) ((Real)(MAX_OF(Integer) / 2 + 1) * 2)
#define HOLDS_EXACTLY(Real, Integer) (sizeof(Integer) < sizeof(Real))

// These define plain_TO and, for integer results, saturated_TO.

#define INTEGER_TO_INTEGER(From, To)                                                             \
  HELPER To plain_##To(From x, Rounding rounding) { return (To)x; }                              \
  HELPER To saturated_##To(From x, Rounding rounding) {                                          \
    const From low = (long)MIN_OF(To) > (long)MIN_OF(From) ? (From)MIN_OF(To) : MIN_OF(From);    \
    const From high = (ulong)MAX_OF(To) < (ulong)MAX_OF(From) ? (From)MAX_OF(To) : MAX_OF(From); \
    return (To)__builtin_elementwise_min(__builtin_elementwise_max(x, low), high);               \
  }

#define REAL_TO_INTEGER(From, To)                                                          \
  HELPER To plain_##To(From x, Rounding rounding) { return (To)to_integral(x, rounding); } \
  HELPER To saturated_##To(From x, Rounding rounding) {                                    \
    const From low = MIN_OF(To), high = (From)MAX_OF(To);                                  \
    From whole = to_integral(x, rounding);                                                 \
    if (IS_SIGNED(To)) whole = x == x ? whole : 0;                                         \
    whole = whole > low ? whole : low;                                                     \
    if (HOLDS_EXACTLY(From, To)) return (To)(whole < high ? whole : high);                 \
    const bool fits = whole < PAST_MAX(From, To);                                          \
    const To value = (To)(fits ? whole : 0);                                               \
    return fits ? value : MAX_OF(To);                                                      \
  }

#define INTEGER_TO_REAL(From, To, Bits)                                                     \
  HELPER To plain_##To(From x, Rounding rounding) {                                         \
    const To nearest = (To)x;                                                               \
    if (rounding == kToNearest || HOLDS_EXACTLY(To, From)) return nearest;                  \
    const bool fits = nearest < PAST_MAX(To, From);                                         \
    const From back = (From)(fits ? nearest : 0);                                           \
    const int step = rounding_step(rounding, x < 0, !fits | (back > x), fits & (back < x)); \
    return as_##To(as_##Bits(nearest) + step);                                              \
  }

#define HALF_TO_INTEGER(To)                                                                  \
  HELPER To plain_##To(half x, Rounding rounding) { return plain_##To((float)x, rounding); } \
  HELPER To saturated_##To(half x, Rounding rounding) { return saturated_##To((float)x, rounding); }

// An integer that float does not hold exactly is far beyond the largest half.
#define INTEGER_TO_HALF(From, ...) \
  HELPER half plain_half(From x, Rounding rounding) { return to_half((float)x, rounding); }

HELPER half plain_half(half x, Rounding rounding) { return x; }
HELPER half plain_half(float x, Rounding rounding) { return to_half(x, rounding); }
HELPER half plain_half(double x, Rounding rounding) { return to_half(x, rounding); }
HELPER float plain_float(half x, Rounding rounding) { return x; }
HELPER float plain_float(float x, Rounding rounding) { return x; }
HELPER float plain_float(double x, Rounding rounding) { return narrow(x, rounding); }
HELPER double plain_double(half x, Rounding rounding) { return x; }
HELPER double plain_double(float x, Rounding rounding) { return x; }
HELPER double plain_double(double x, Rounding rounding) { return x; }

// The lists of overloads.h cannot nest in themselves, so the source types have their own.
// clang-format off
#define FROM_INTEGERS(M, ...)                                                              \
  M(char, __VA_ARGS__) M(uchar, __VA_ARGS__) M(short, __VA_ARGS__) M(ushort, __VA_ARGS__) \
  M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define FROM_REALS(M, ...) M(float, __VA_ARGS__) M(double, __VA_ARGS__)
#define FROM_ALL(M, ...) FROM_INTEGERS(M, __VA_ARGS__) M(half, __VA_ARGS__) FROM_REALS(M, __VA_ARGS__)
// clang-format on

#define VECTOR_CAST(N, From, To) \
  BUILTIN To##N convert_##To##N(From##N x) { return __builtin_convertvector(x, To##N); }

#define CAST(From, To)                              \
  BUILTIN To convert_##To(From x) { return (To)x; } \
  VECTOR_WIDTHS(VECTOR_CAST, From, To)

#define VECTOR_CONVERSION(N, From, To, suffix) \
  BUILTIN To##N convert_##To##N##suffix(From##N x) { return (To##N)(LANES_##N(CALL_1, convert_##To##suffix)); }

#define CONVERSION(From, To, suffix, kind, rounding)                           \
  BUILTIN To convert_##To##suffix(From x) { return kind##_##To(x, rounding); } \
  VECTOR_WIDTHS(VECTOR_CONVERSION, From, To, suffix)

#define PLAIN(suffix, rounding, To) FROM_ALL(CONVERSION, To, suffix, plain, rounding)
#define SATURATED(suffix, rounding, To) FROM_ALL(CONVERSION, To, _sat##suffix, saturated, rounding)

#define TO_INTEGER(To, ...)             \
  FROM_INTEGERS(INTEGER_TO_INTEGER, To) \
  FROM_REALS(REAL_TO_INTEGER, To)       \
  HALF_TO_INTEGER(To)                   \
  FROM_ALL(CAST, To)                    \
  ROUNDINGS(PLAIN, To)                  \
  SATURATED(, kTowardZero, To)          \
  ROUNDINGS(SATURATED, To)

#define TO_REAL(To, Bits)                  \
  FROM_INTEGERS(INTEGER_TO_REAL, To, Bits) \
  FROM_ALL(CAST, To)                       \
  ROUNDINGS(PLAIN, To)

INTEGER_TYPES(TO_INTEGER)
TO_REAL(float, int)
TO_REAL(double, long)

// Few processors cast a double to half, so the default rounding is spelled out too.
INTEGER_TYPES(INTEGER_TO_HALF)
PLAIN(, kToNearest, half)
ROUNDINGS(PLAIN, half)
