#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <set>

#include "builtins/evaluate.h"
#include "builtins/math_reference.h"

namespace claro::test {
namespace {

template <class Real>
class Maths : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Maths, Reals);

enum class Mode : uint8_t { usual, relaxed, flushing };

/// It leaves out what the mode lets be flushed.
template <class Real>
void expect_accurate(const MathFunction& function, const MathInputs<Real>& inputs, Mode mode) {
  const auto& [x, y] = inputs;
  std::string options = mode == Mode::relaxed    ? "-cl-fast-relaxed-math"
                        : mode == Mode::flushing ? "-cl-denorms-are-zero"
                                                 : "";
  if (std::string_view(function.name) == "sqrt") options += " -cl-fp32-correctly-rounded-divide-sqrt";
  const auto actual =
      evaluate<Real, Real>({function.call}, {x, y}, "T whole; int bits, n = convert_int_sat(y);", options)[0];
  const auto is_subnormal = [](Real value) { return std::fpclassify(value) == FP_SUBNORMAL; };
  for (size_t i = 0; i < x.size(); ++i) {
    const long double exact = function.reference(x[i], y[i]);
    if (mode == Mode::flushing && (is_subnormal(x[i]) || is_subnormal(y[i]))) continue;
    // A result that is a rounding error from subnormal may be flushed too.
    const long double least_kept =
        std::numeric_limits<Real>::min() * (1.0L + function.allowed_ulps * std::numeric_limits<Real>::epsilon());
    if (mode != Mode::usual && std::abs(exact) < least_kept && actual[i] == 0) continue;
    ASSERT_LE(ulp_error(actual[i], exact), function.allowed_ulps)
        << std::hexfloat << function.call << " is " << actual[i] << ", not " << exact << ", for x = " << x[i]
        << " and y = " << y[i];
  }
}

TYPED_TEST(Maths, StaysWithinTheErrorsThatTheSpecificationAllows) {
  const auto inputs = math_inputs<TypeParam>(20000, 1);
  for (const MathFunction& function : math_functions()) {
    if (!function.float_only || std::is_same_v<TypeParam, float>) expect_accurate(function, inputs, Mode::usual);
  }
}

TYPED_TEST(Maths, StaysWithinThemWhereSubnormalsAreFlushed) {
  auto inputs = math_inputs<TypeParam>(2000, 3);
  for (int step = 0; step < 500; ++step) {  // where what is computed on the way may be subnormal
    const TypeParam least = std::numeric_limits<TypeParam>::min();
    inputs.y.push_back(std::ldexp(least * (1 + static_cast<TypeParam>(step) / 501), step % 30));
    inputs.x.push_back(inputs.y.back() * static_cast<TypeParam>(1 + step % 7));
  }
  for (const MathFunction& function : math_functions()) {
    if (!function.float_only || std::is_same_v<TypeParam, float>) expect_accurate(function, inputs, Mode::flushing);
  }
}

TYPED_TEST(Maths, RelaxedMathsSparesFunctionsThatPassThroughInfinities) {
  const auto inputs = math_inputs<TypeParam>(1000, 2);
  for (const MathFunction& function : math_functions()) {
    if (std::set<std::string>{"pow", "powr", "hypot", "atan2", "asinh", "fmod"}.contains(function.name)) {
      expect_accurate(function, inputs, Mode::relaxed);
    }
  }
}

TYPED_TEST(Maths, RepresentablePowersAndRootsAreExact) {
  using Real = TypeParam;
  std::vector<Real> bases, exponents, powers;
  for (int base = 2; base <= 20; ++base) {
    for (int exponent = 0, power = 1; power < 1 << 24; ++exponent, power *= base) {
      bases.push_back(base);
      exponents.push_back(exponent);
      powers.push_back(power);
    }
  }
  const auto results =
      evaluate<Real, Real>({"pow(x, y)", "pown(x, (int)y)", "cbrt(x * x * x)", "log2(exp2(y))"}, {bases, exponents});
  EXPECT_EQ(results, (std::vector{powers, powers, bases, exponents}));
}

/// Each expression must give exactly its value, where x is 1 but the compiler does not know.
template <class Real>
void expect_values(const std::vector<std::pair<std::string, Real>>& cases, const std::string& declarations) {
  const std::string type = type_name<Real>();
  const auto results =
      evaluate<Real, Real>(expressions_of(cases), {{1}},
                           "typedef " + type + "2 T2; typedef " + type + "3 T3; const T zero = x - 1;" + declarations);
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(ulp_error(results[i][0], cases[i].second), 0) << cases[i].first << " is " << results[i][0];
  }
}

TYPED_TEST(Maths, GivesTheSpecifiedValuesAtEdges) {
  using Limits = std::numeric_limits<TypeParam>;
  expect_values<TypeParam>({{"cos(zero)", 1},
                            {"exp(zero)", 1},
                            {"cosh(zero)", 1},
                            {"tanh(x / zero)", 1},
                            {"erf(-x / zero)", -1},
                            {"atanpi(x / zero)", 0.5},
                            {"atan2pi(x / zero, -x / zero)", 0.75},
                            {"acospi(-x)", 1},
                            {"nextafter(zero, -x)", -Limits::denorm_min()},
                            {"nextafter(-x / zero, x)", Limits::lowest()},
                            {"nextafter(x, 2)", 1 + Limits::epsilon()},
                            {"fract(nextafter(zero, -x), &whole)", 1 - Limits::epsilon() / 2},
                            {"whole", -1},
                            {"fract(-x / zero, &whole)", -0.0},
                            {"ilogb(nextafter(zero, x))", Limits::min_exponent - Limits::digits},
                            {"ilogb(zero) == FP_ILOGB0 && ilogb(zero / zero) == FP_ILOGBNAN", 1},
                            {"(lgamma_r(-x / 2, &bits), bits)", -1},
                            {"(lgamma_r(-x, &bits), bits)", 0},
                            {"maxmag(x, -2 * x)", -2},
                            {"minmag(x, -x)", -1},
                            {"sign(-zero)", -0.0},
                            {"sign(zero / zero)", 0},
                            {"clamp(zero / zero, x, 2 * x)", 1},
                            {"smoothstep(zero, 2 * x, x)", 0.5},
                            {"isnan((T2)(x, zero / zero)).y + 2 * isnan(zero / zero)", 1}},
                           "T whole; int bits;");
}

TYPED_TEST(Maths, LengthsSurviveOverflowAndUnderflow) {
  using Limits = std::numeric_limits<TypeParam>;
  expect_values<TypeParam>({{"length((T2)(3, 4) * x)", 5},
                            {"length((T2)(3, 4) * tiny)", 5 * Limits::denorm_min()},
                            {"distance((T3)(3, 0, 0) * huge, (T3)(0, 0, 4) * huge) / huge", 5},
                            {"length((T3)zero)", 0},
                            {"normalize((T3)(0, -tiny, 0)).y", -1},
                            {"normalize((T3)(0, huge, 0)).y", 1},
                            {"normalize((T2)(huge, tiny * huge)).y", Limits::denorm_min()},
                            {"normalize((T2)(x / zero, -huge)).y", -0.0},
                            {"normalize((T2)(x / zero, zero / zero)).x", Limits::quiet_NaN()},
                            {"normalize((T3)(-zero)).z", -0.0},
                            {"cross((T3)(x, 2, 3), (T3)(4, 5, 7)).y", 5}},
                           "const T tiny = nextafter(zero, x), huge = ldexp(x, sizeof(T) == 4 ? 120 : 1000);");
}

}  // namespace
}  // namespace claro::test
