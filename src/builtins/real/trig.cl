// Sine, cosine and tangent. All reduce the angle alike, so a kernel that takes several of one angle does the work once.

#include "builtins/huge_angle.h"
#include "builtins/real/coefficients.h"
#include "builtins/real/pair.h"

/// An angle as a number of quarter turns, of which the two low bits count, and the sine and cosine of the rest.
typedef struct {
  real_int quadrant;
  real sine, cosine;
} Angle;

HELPER Angle make_angle(real_int quadrant, real rest) {
  return (Angle){quadrant, ODD_SERIES(rest, kSin), mul_add(rest * rest, POLYNOMIAL(rest * rest, kCos), 1)};
}

/// x - n pi / 2, for a whole n that nearly cancels x.
HELPER real minus_quarter_turns(real x, real n) {
#if REAL_BITS == 32
  if (!__claro_has_fma()) return x - n * 0x1.921fb544p0 - n * 0x1.0b4611a626331p-34;
#endif
  x = minus_product(x, n, R(M_PI_2));
  x = minus_product(x, n, BY_PRECISION(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54));
  return mul_add(-n, BY_PRECISION(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110), x);
}

/// The angle of |x| radians.
HELPER Angle from_radians(real x) {
  x = magnitude(x);
  const real sum = mul_add(x, R(M_2_PI), ROUNDER);
  real_int quadrant = to_bits(sum);
  real rest = minus_quarter_turns(x, sum - ROUNDER);
  if (RARELY(x > BY_PRECISION(0x1p17f, 0x1p24))) {
    quadrant = huge_angle_quadrant(x);
    rest = huge_angle_rest(x);
  }
  return make_angle(quadrant, rest);
}

/// The angle of |x| pi radians.
HELPER Angle from_half_turns(real x) {
  x = magnitude(x);
  x -= 2 * truncated(x / 2);
  const real sum = 2 * x + ROUNDER;
  return make_angle(to_bits(sum), (x - (sum - ROUNDER) / 2) * R(M_PI));
}

HELPER real sine(Angle angle) {
  return flip_sign(pick(angle.quadrant & 1, angle.cosine, angle.sine), angle.quadrant << (REAL_BITS - 2));
}

HELPER real cosine(Angle angle) {
  return flip_sign(pick(angle.quadrant & 1, angle.sine, angle.cosine), (angle.quadrant + 1) << (REAL_BITS - 2));
}

BUILTIN real sin(real x) { return flip_sign(sine(from_radians(x)), to_bits(x)); }
UNARY_VECTORS(sin)

BUILTIN real cos(real x) { return cosine(from_radians(x)); }
UNARY_VECTORS(cos)

BUILTIN real tan(real x) {
  const Angle angle = from_radians(x);
  return flip_sign(sine(angle) / cosine(angle), to_bits(x));
}
UNARY_VECTORS(tan)

BUILTIN real sincos(real x, private real* cosine_of_x) {
  const Angle angle = from_radians(x);
  *cosine_of_x = cosine(angle);
  return flip_sign(sine(angle), to_bits(x));
}
OUTPUT_OVERLOADS(real, sincos, real)

/// The specification wants the zeros at whole and half arguments positive.
HELPER real without_negative_zero(real x) { return x + 0; }

BUILTIN real sinpi(real x) { return flip_sign(without_negative_zero(sine(from_half_turns(x))), to_bits(x)); }
UNARY_VECTORS(sinpi)

BUILTIN real cospi(real x) { return without_negative_zero(cosine(from_half_turns(x))); }
UNARY_VECTORS(cospi)

BUILTIN real tanpi(real x) {
  const Angle angle = from_half_turns(x);
  return flip_sign(without_negative_zero(sine(angle)) / without_negative_zero(cosine(angle)), to_bits(x));
}
UNARY_VECTORS(tanpi)
