// Where the specification leaves infinities and NaNs open, they behave as on a GPU.

#include <gtest/gtest.h>

#include <cmath>

#include "builtins/evaluate.h"

namespace claro::test {
namespace {

using Cases = std::vector<std::pair<std::string, float>>;

/// x is 1, but the compiler does not know.
void expect_values(const Cases& cases, const std::string& declarations, const std::string& options) {
  const auto results =
      evaluate<float, float>(expressions_of(cases), {std::vector<float>(64, 1)}, declarations, options);
  for (size_t i = 0; i < cases.size(); ++i) {
    const float got = results[i].back(), wanted = cases[i].second;
    EXPECT_TRUE(got == wanted || std::abs(got - wanted) < 1e-5) << cases[i].first << " is " << got << " in\n"
                                                                << declarations;
  }
}

struct Infinities : testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Options, Infinities,
                         testing::Values("", "-cl-fast-relaxed-math -Werror", "-cl-finite-math-only",
                                         "-cl-unsafe-math-optimizations"));

TEST_P(Infinities, MinAndMaxDropANan) {
  for (const std::string type : {"half", "float", "double"})
    expect_values({{"max(n, one) + min(n, one) + max(one, n) + min(one, n)", 4},
                   {"max(n, (R)2) + min((R)2, n) + max(n, (R)0) + min((R)0, n)", 4},
                   {"max((R)NAN, one) + min(one, (R)NAN)", 2},
                   {"max((R4)n, one).w + min((R4)one, n).x + max((R4)one, (R4)n).y + min((R4)n, (R4)one).z", 4},
                   {"clamp(n, one, (R)2) + clamp((R4)n, one, (R)2).y + clamp(one, n, n)", 3},
                   {"isnan(max(n, n)) + isnan(min(max(n, n), n))", 2},
                   {"from_least + from_nan", 3}},
                  "\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef " + type + " R; typedef " + type + R"(4 R4;
                   const R one = x, n = as_float(as_int(x) | 0x7fc00000);
                   R from_least = -INFINITY, from_nan = n;
                   for (int j = 0; j < 5 * x; ++j) {
                     from_least = max(from_least, j & 1 ? (R)j : n);
                     from_nan = min(j & 1 ? n : (R)j, from_nan);
                   })",
                  GetParam());
}

TEST_P(Infinities, ComeAndGoAsWithoutFastMaths) {
  expect_values({{"-big / (1 + exp(big))", 0},
                 {"big / (1 + exp(-big))", 100},
                 {"1 / (1 + native_exp(big)) + 1 / (1 + half_exp(big)) + native_recip(1 + exp2(2 * big))", 0},
                 {"exp(-INFINITY) + exp(-inf) + native_exp(-inf) + exp10(-inf) + native_exp2(-INFINITY)", 0},
                 {"exp(x > 0 ? -INFINITY : 0)", 0},
                 {"exp(big)", INFINITY},
                 {"tanh(inf) + tanh(big) + (1 - 2 / (exp(2 * big) + 1)) + erf(inf)", 4},
                 {"log1p(exp(big))", INFINITY},
                 {"log(1 + exp(-big))", 0},
                 {"-big / 2 * (1 + tanh(-big - big * big * big))", 0},
                 {"x / inf + x / INFINITY + native_divide(x, inf) + rsqrt(inf) + native_rsqrt(inf)", 0},
                 {"x / zero", INFINITY},
                 {"-x / 0.0f", -INFINITY},
                 {"fmin(rsqrt(zero), fmin(native_rsqrt(zero), half_rsqrt(zero)))", INFINITY},
                 {"1 / sqrt(zero)", INFINITY},
                 {"sqrt(zero) + native_sqrt(zero) + half_sqrt(zero) + length((float2)zero)", 0},
                 {"sqrt(inf)", INFINITY},
                 {"fmax(log(zero), fmax(native_log(zero), half_log2(zero)))", -INFINITY},
                 {"pow(zero, 2.5f * x) + powr(zero, x) + native_powr(zero, x) + half_powr(zero, x)", 0},
                 {"pow(zero, zero) + pow(inf, zero)", 2},
                 {"isinf(inf) + (inf == INFINITY) + (x < INFINITY) + isnan(inf - inf) + (zero / zero != 1)", 5},
                 {"exp(-(double)inf) + 1 / (1 + exp(10.0 * big))", 0},
                 {"most", 2},
                 {"exp(2 - most) / sum", 1 / (1 + std::exp(-1.0F) + std::exp(-2.0F))}},
                R"(const float zero = x - 1, big = 100 * x, inf = as_float(as_int(x) | 0x7f800000);
                   float most = -INFINITY, sum = 0;
                   for (int j = 0; j < 6 * x; ++j) most = j < 3 && j > most ? j : most;
                   for (int j = 0; j < 6 * x; ++j) sum += exp((j < 3 ? j : -INFINITY) - most);)",
                GetParam());
}

}  // namespace
}  // namespace claro::test
