#include "builtins/math_reference.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>

namespace claro::test {
namespace {

using Wide = long double;
constexpr Wide kPi = std::numbers::pi_v<Wide>;
constexpr Wide kNan = std::numeric_limits<Wide>::quiet_NaN();

int saturated(Wide y) { return std::isnan(y) ? 0 : static_cast<int>(std::clamp<Wide>(y, INT_MIN, INT_MAX)); }

Wide sinpi(Wide x) {
  const Wide rest = remainderl(x, 1);
  if (rest == 0) return copysignl(0, x);
  return fmodl(x - rest, 2) == 0 ? sinl(kPi * rest) : -sinl(kPi * rest);
}

Wide cospi(Wide x) { return sinpi(0.5L - fabsl(remainderl(x, 2))); }

Wide powr(Wide x, Wide y) {
  const bool undefined =
      x < 0 || std::isnan(x) || std::isnan(y) || (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return undefined ? kNan : powl(fabsl(x), y);
}

Wide rootn(Wide x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return kNan;
  return copysignl(powl(fabsl(x), 1.0L / n), n % 2 == 0 ? 1 : x);
}

Wide quotient_bits(Wide x, Wide y) {
  const Wide reduced = fmodl(fabsl(x), 128 * fabsl(y));
  if (std::isnan(reduced)) return 0;
  const int bits = static_cast<int>(rintl((reduced - remainderl(reduced, y)) / fabsl(y))) % 128;
  return std::signbit(x) == std::signbit(y) ? bits : -bits;
}

Wide frexp_fraction(Wide x) {
  int exponent = 0;
  return frexpl(x, &exponent);
}

Wide modf_fraction(Wide x) {
  Wide whole = 0;
  return modfl(x, &whole);
}

/// Which of two equal zeros fmin and fmax return is left open, so their tests add zero to both sides.
Wide unsigned_zero(Wide x) { return x + 0; }

#define REFERENCE(value) []([[maybe_unused]] Wide x, [[maybe_unused]] Wide y) -> Wide { return value; }
#define UNARY(name, ulps) {#name, #name "(x)", ulps, REFERENCE(name##l(x))}
#define BINARY(name, ulps) {#name, #name "(x, y)", ulps, REFERENCE(name##l(x, y))}

// clang-format off
const MathFunction kFunctions[] = {
    UNARY(acos, 4), UNARY(acosh, 4), UNARY(asin, 4), UNARY(asinh, 4), UNARY(atan, 5), UNARY(atanh, 5), UNARY(cbrt, 2),
    UNARY(cos, 4), UNARY(cosh, 4), UNARY(erf, 16), UNARY(erfc, 16), UNARY(exp, 3), UNARY(exp2, 3), UNARY(exp10, 3),
    UNARY(expm1, 3), UNARY(log, 3), UNARY(log2, 3), UNARY(log10, 3), UNARY(log1p, 2), UNARY(logb, 0), UNARY(rint, 0),
    UNARY(round, 0), UNARY(sin, 4), UNARY(sinh, 4), UNARY(sqrt, 0.501), UNARY(tan, 5), UNARY(tanh, 5), UNARY(tgamma, 16),
    BINARY(atan2, 6), BINARY(fdim, 0.501), BINARY(fmod, 0), BINARY(hypot, 4), BINARY(pow, 16), BINARY(remainder, 0),
    {"acospi", "acospi(x)", 5, REFERENCE(acosl(x) / kPi)},
    {"asinpi", "asinpi(x)", 5, REFERENCE(asinl(x) / kPi)},
    {"atanpi", "atanpi(x)", 5, REFERENCE(atanl(x) / kPi)},
    {"atan2pi", "atan2pi(x, y)", 6, REFERENCE(atan2l(x, y) / kPi)},
    {"sinpi", "sinpi(x)", 4, REFERENCE(sinpi(x))},
    {"cospi", "cospi(x)", 4, REFERENCE(cospi(x))},
    {"tanpi", "tanpi(x)", 6, REFERENCE(sinpi(x) / cospi(x))},
    {"sincos_sine", "sincos(x, &whole)", 4, REFERENCE(sinl(x))},
    {"sincos_cosine", "(sincos(x, &whole), whole)", 4, REFERENCE(cosl(x))},
    {"powr", "powr(x, y)", 16, powr},
    {"pown", "pown(x, n)", 16, REFERENCE(powl(x, saturated(y)))},
    {"rootn", "rootn(x, n)", 16, REFERENCE(rootn(x, saturated(y)))},
    {"rsqrt", "rsqrt(x)", 2, REFERENCE(1 / sqrtl(x))},
    {"ldexp", "ldexp(x, n)", 0.5, REFERENCE(ldexpl(x, saturated(y)))},
    {"frexp", "frexp(x, &bits)", 0, REFERENCE(frexp_fraction(x))},
    {"modf", "modf(x, &whole)", 0, REFERENCE(modf_fraction(x))},
    {"remquo", "(remquo(x, y, &bits), bits)", 0, quotient_bits},
    {"fmin", "fmin(x, y) + 0", 0, REFERENCE(unsigned_zero(fminl(x, y)))},
    {"fmax", "fmax(x, y) + 0", 0, REFERENCE(unsigned_zero(fmaxl(x, y)))},
    {"half_log", "half_log(x)", 8192, REFERENCE(logl(x)), true},
    {"half_exp", "half_exp(x) + FLT_EPSILON", 8192, REFERENCE(expl(x) + 0x1p-23L), true},
    {"half_powr", "half_powr(x, y) + FLT_EPSILON", 8192, REFERENCE(powr(x, y) + 0x1p-23L), true},
    // Adding 3 turns the bound into an absolute one.
    {"native_sin", "native_sin(fmod(x, 4)) + 3", 4, REFERENCE(sinl(fmodl(x, 4)) + 3), true},
    {"native_cos", "native_cos(fmod(x, 4)) + 3", 4, REFERENCE(cosl(fmodl(x, 4)) + 3), true},
};
// clang-format on

template <class Real>
std::vector<Real> special_values() {
  using Limits = std::numeric_limits<Real>;
  const Real overflow = std::log(Limits::max());
  std::vector<Real> values{0, Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min(), 2, 3, 4, 1.5, 2.5, 13};
  for (const Real edge : {Limits::min(), Limits::max(), Real{0.5}, Real{1}, Real{kPi / 2}, 1 / Limits::epsilon(),
                          overflow, overflow + std::log(Real{2}), std::log(Limits::denorm_min())}) {
    values.insert(values.end(), {std::nextafter(edge, Real{0}), edge, std::nextafter(edge, Limits::infinity())});
  }
  for (const Real value : std::vector(values)) values.push_back(-value);
  return values;
}

template <class Real>
Real random_value(std::mt19937_64& random) {
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
  const Wide unit = static_cast<int64_t>(random()) * 0x1p-63L;
  const int exponent = static_cast<int>(random() % 50);
  switch (random() % 8) {
    case 0:
    case 1: {
      const auto any = std::bit_cast<Real>(static_cast<Bits>(random()));
      return std::isnan(any) ? std::numeric_limits<Real>::quiet_NaN() : any;
    }
    case 2:
      return unit * 2;
    case 3:
      return ldexpl(unit, exponent % 11);
    case 4:
      return ldexpl(unit, exponent - 20);
    case 5:
      return 1 + ldexpl(unit, -exponent / 2);
    case 6:
      return rintl(ldexpl(unit, exponent % 28)) * (kPi / 2);  // where reducing an angle cancels most
    default:
      return rintl(ldexpl(unit, exponent % 12)) / 2;
  }
}

}  // namespace

std::span<const MathFunction> math_functions() { return kFunctions; }

template <class Real>
MathInputs<Real> math_inputs(size_t random_count, unsigned seed) {
  MathInputs<Real> inputs;
  const std::vector<Real> specials = special_values<Real>();
  for (const Real x : specials) {
    inputs.x.insert(inputs.x.end(), specials.size(), x);
    inputs.y.insert(inputs.y.end(), specials.begin(), specials.end());
  }
  std::mt19937_64 random(seed);
  for (size_t i = 0; i < random_count; ++i) {
    const Real x = random_value<Real>(random), y = random_value<Real>(random);
    inputs.x.push_back(x);
    // A power is hardest near the ends of the range, which chance seldom reaches.
    const Real extreme = std::log(std::numeric_limits<Real>::max()) / std::log(std::abs(x)) * std::sin(y);
    inputs.y.push_back(i % 4 == 0 ? extreme : y);
  }
  return inputs;
}

template <class Real>
double ulp_error(Real actual, long double exact) {
  using Limits = std::numeric_limits<Real>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual) ? 0 : kWrong;
  if (std::signbit(actual) != std::signbit(exact)) return kWrong;
  if (actual == static_cast<Real>(exact) && (std::isinf(actual) || actual == exact)) return 0;
  if (exact == 0 || std::isinf(exact)) return kWrong;
  const Wide value = std::isinf(actual) ? copysignl(ldexpl(1, Limits::max_exponent), actual) : actual;
  const int exponent = std::max(ilogbl(exact), Limits::min_exponent - 1);
  return static_cast<double>(ldexpl(fabsl(value - exact), Limits::digits - 1 - exponent));
}

template MathInputs<float> math_inputs(size_t, unsigned);
template MathInputs<double> math_inputs(size_t, unsigned);
template double ulp_error(float, long double);
template double ulp_error(double, long double);

}  // namespace claro::test
