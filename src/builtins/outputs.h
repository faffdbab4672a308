#pragma once

// A function with a second result has one overload per address space, all made from the scalar, private one.

#include "builtins/overloads.h"

#define OUTPUT_LANE(lane, name, ...) name(x[lane], &outputs[lane])
#define OUTPUT_ELEMENT(lane, ...) outputs[lane]
#define SCALAR_OUTPUT(Space, T, name, Out) \
  BUILTIN T name(T x, Space Out* output) { \
    Out value;                             \
    const T result = name(x, &value);      \
    *output = value;                       \
    return result;                         \
  }
#define VECTOR_OUTPUT(N, Space, T, name, Out)                 \
  BUILTIN T##N name(T##N x, Space Out##N* output) {           \
    Out outputs[N];                                           \
    const T##N result = (T##N)(LANES_##N(OUTPUT_LANE, name)); \
    *output = (Out##N)(LANES_##N(OUTPUT_ELEMENT));            \
    return result;                                            \
  }
#define VECTOR_OUTPUTS(...) VECTOR_WIDTHS(VECTOR_OUTPUT, __VA_ARGS__)
#define OUTPUT_OVERLOADS(T, name, Out) \
  SHARED_OR_GENERIC(SCALAR_OUTPUT, T, name, Out) WRITABLE_SPACES(VECTOR_OUTPUTS, T, name, Out)

#define REMQUO_LANE(lane, ...) remquo(x[lane], y[lane], &outputs[lane])
#define VECTOR_REMQUO(N, Space, T)                                   \
  BUILTIN T##N remquo(T##N x, T##N y, Space int##N* quotient_bits) { \
    int outputs[N];                                                  \
    const T##N rest = (T##N)(LANES_##N(REMQUO_LANE));                \
    *quotient_bits = (int##N)(LANES_##N(OUTPUT_ELEMENT));            \
    return rest;                                                     \
  }
#define VECTOR_REMQUOS(...) VECTOR_WIDTHS(VECTOR_REMQUO, __VA_ARGS__)
#define SCALAR_REMQUO(Space, T)                          \
  BUILTIN T remquo(T x, T y, Space int* quotient_bits) { \
    int bits;                                            \
    const T rest = remquo(x, y, &bits);                  \
    *quotient_bits = bits;                               \
    return rest;                                         \
  }
#define REMQUO_OVERLOADS(T) SHARED_OR_GENERIC(SCALAR_REMQUO, T) WRITABLE_SPACES(VECTOR_REMQUOS, T)
