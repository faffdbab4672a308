// Inverse sine, cosine and tangent.

#include "builtins/real/coefficients.h"

/// The angle of the point (x, y).
HELPER real direction(real y, real x) {
  const real rise = magnitude(y), run = magnitude(x);
  const bool steep = rise > run;
  const real t = pick(steep, run, rise) / pick(steep, rise, run);
  // Where t is 0 / 0 or inf / inf, the specification says what the angle is.
  const real flat = pick(rise == run, pick(run == 0, 0, R(M_PI_4)), ODD_SERIES(t, kAtan));
  const real in_quadrant = pick(steep, R(M_PI_2) - flat, flat);
  return with_sign(pick(to_bits(x) < 0, R(M_PI) - in_quadrant, in_quadrant), y);
}

/// asin(|x|) up to 1 / 2, and acos(|x|) / 2 beyond, where the arcsine is too steep for a polynomial.
HELPER real folded_arcsine(real x) {
  const real a = magnitude(x);
  const real z = pick(a <= R(0.5), a * a, mul_add(a, R(-0.5), R(0.5)));
  const real s = pick(a <= R(0.5), a, square_root(z));
  return mul_add(s * z, POLYNOMIAL(z, kAsin), s);
}

HELPER real arcsine(real x) {
  const real folded = folded_arcsine(x);
  return with_sign(pick(magnitude(x) <= R(0.5), folded, mul_add(folded, -2, R(M_PI_2))), x);
}

HELPER real arccosine(real x) {
  const real folded = with_sign(folded_arcsine(x), x);
  return pick(magnitude(x) <= R(0.5), R(M_PI_2) - folded, mul_add(folded, 2, pick(x < 0, R(M_PI), 0)));
}

// Dividing by pi, unlike multiplying by its inverse, gives exact quarters and halves.
#define IN_BOTH_UNITS(name, radians)                          \
  BUILTIN real name(real x) { return radians; }               \
  BUILTIN real name##pi(real x) { return radians / R(M_PI); } \
  UNARY_VECTORS(name)                                         \
  UNARY_VECTORS(name##pi)

IN_BOTH_UNITS(asin, arcsine(x))
IN_BOTH_UNITS(acos, arccosine(x))
IN_BOTH_UNITS(atan, direction(x, 1))

BUILTIN real atan2(real y, real x) { return direction(y, x); }
BINARY_VECTORS(atan2)

BUILTIN real atan2pi(real y, real x) { return direction(y, x) / R(M_PI); }
BINARY_VECTORS(atan2pi)
