// Functions that pick bits or elements.

#include "builtins/overloads.h"

// A vector condition tests the top bit of each element and a scalar one the whole value, exactly as select does.
#define SELECT(N, T, S, U)                                                                     \
  BUILTIN T##N select(T##N x, T##N y, S##N condition) { return condition ? y : x; }            \
  BUILTIN T##N select(T##N x, T##N y, U##N condition) { return as_##S##N(condition) ? y : x; } \
  BUILTIN T##N bitselect(T##N x, T##N y, T##N mask) {                                          \
    const U##N bits = (as_##U##N(x) & ~as_##U##N(mask)) | (as_##U##N(y) & as_##U##N(mask));    \
    return as_##T##N(bits);                                                                    \
  }

#define PICK(lane, M) x[mask[lane] & (M - 1)]
#define PICK_OF_TWO(lane, M) either(PICK(lane, M), y[mask[lane] & (M - 1)], mask[lane] & M)

#define SHUFFLE(N, M, T, U)                                                      \
  BUILTIN T##N shuffle(T##M x, U##N mask) { return (T##N)(LANES_##N(PICK, M)); } \
  BUILTIN T##N shuffle2(T##M x, T##M y, U##N mask) { return (T##N)(LANES_##N(PICK_OF_TWO, M)); }

#define SHUFFLES_OF(M, T, U) SHUFFLE(2, M, T, U) SHUFFLE(4, M, T, U) SHUFFLE(8, M, T, U) SHUFFLE(16, M, T, U)

#define SELECTIONS(T, S, U)                                         \
  HELPER T either(T x, T y, bool second) { return second ? y : x; } \
  ALL_WIDTHS(SELECT, T, S, U)                                       \
  SHUFFLES_OF(2, T, U) SHUFFLES_OF(4, T, U) SHUFFLES_OF(8, T, U) SHUFFLES_OF(16, T, U)

ALL_TYPES(SELECTIONS)

#define TOP_BITS(T, name, op)                                  \
  BUILTIN int name(T x) { return x < 0; }                      \
  BUILTIN int name(T##2 x) { return (x.x op x.y) < 0; }        \
  BUILTIN int name(T##3 x) { return (x.x op x.y op x.z) < 0; } \
  BUILTIN int name(T##4 x) { return name(x.lo op x.hi); }      \
  BUILTIN int name(T##8 x) { return name(x.lo op x.hi); }      \
  BUILTIN int name(T##16 x) { return name(x.lo op x.hi); }

#define ANY_ALL(T) TOP_BITS(T, any, |) TOP_BITS(T, all, &)

ANY_ALL(char)
ANY_ALL(short)
ANY_ALL(int)
ANY_ALL(long)
