#pragma once

// Directed rounding, made from the processor's rounding to nearest.

#include "builtins/overloads.h"

typedef enum { kToNearest, kTowardZero, kUpward, kDownward } Rounding;

/// An entry is the suffix of a function's name and its meaning.
#define ROUNDINGS(M, ...)           \
  M(_rte, kToNearest, __VA_ARGS__)  \
  M(_rtz, kTowardZero, __VA_ARGS__) \
  M(_rtp, kUpward, __VA_ARGS__)     \
  M(_rtn, kDownward, __VA_ARGS__)

/// What to add to the bits of the nearest number, which lies `above` or `below` the exact value or on it, to round
/// the other way where `rounding` asks for that.
HELPER int rounding_step(Rounding rounding, bool negative, bool above, bool below) {
  const bool step_down = above & (rounding == kDownward | (rounding == kTowardZero & !negative));
  const bool step_up = below & (rounding == kUpward | (rounding == kTowardZero & negative));
  const int step = step_up - step_down;
  return negative ? -step : step;
}

HELPER float narrow(double x, Rounding rounding) {
  const float nearest = (float)x;
  const int bits = as_int(nearest);
  return as_float(bits + rounding_step(rounding, bits<0, nearest> x, nearest < x));
}

HELPER half to_half(float x, Rounding rounding) {
  const half nearest = (half)x;
  const short bits = as_short(nearest);
  return as_half((short)(bits + rounding_step(rounding, bits < 0, x < nearest, nearest < x)));
}

/// Makes an inexact number odd, so that it is never a tie or a half: rounding it again to half then does no harm.
HELPER float sticky(float truncated, bool inexact) { return as_float(as_int(truncated) | inexact); }

HELPER half to_half(double x, Rounding rounding) {
  // All that is this small rounds alike, and a subnormal float may be flushed.
  if (x != 0 & __builtin_elementwise_abs(x) < FLT_MIN) x = __builtin_elementwise_copysign((double)FLT_MIN, x);
  const float truncated = narrow(x, kTowardZero);
  return to_half(sticky(truncated, truncated != x), rounding);
}
