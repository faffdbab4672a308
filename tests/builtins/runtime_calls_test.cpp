// What a C compiler leaves to a library: wide integers, `long double` and the `__builtin_` functions.

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <random>

#include "builtins/evaluate.h"

namespace claro::test {
namespace {

__extension__ using Signed = __int128;
__extension__ using Unsigned = unsigned __int128;

const std::string kWide = "const unsigned long long u = (unsigned long long)x << 64 | y; const long long s = u;";

/// High and low words of every length, and of numbers at and beside a tie in rounding.
std::vector<std::vector<cl_ulong>> wide_integers() {
  std::vector<std::vector<cl_ulong>> words(2);
  const auto add = [&](Unsigned value) {
    for (const Unsigned each : {value, -value}) {
      words[0].push_back(each >> 64);
      words[1].push_back(each);
    }
  };
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (int top = 0; top < 128; ++top) {
    const Unsigned power = Unsigned{1} << top;
    add((Unsigned{random()} << 64 | random()) >> top);
    for (const int digits : {24, 53})
      for (const int beside : {-1, 0, 1}) add(power + (power >> digits) + beside);
  }
  return words;
}

TEST(RuntimeCalls, WideIntegersRoundOnce) {
  const auto words = wide_integers();
  const auto results = evaluate<double, cl_ulong>(
      {"(double)u", "(double)s", "(float)u", "(float)s", "(half)(s >> 116)", "(float)(_BitInt(100))s"}, words,
      "\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + kWide);
  for (size_t i = 0; i < words[0].size(); ++i) {
    const Unsigned u = Unsigned{words[0][i]} << 64 | words[1][i];
    const auto s = static_cast<Signed>(u);
    const std::vector<double> expected{static_cast<double>(u),        static_cast<double>(s),
                                       static_cast<float>(u),         static_cast<float>(s),
                                       static_cast<double>(s >> 116), static_cast<float>(s << 28 >> 28)};
    for (size_t e = 0; e < expected.size(); ++e) ASSERT_EQ(results[e][i], expected[e]) << e << " of input " << i;
  }
}

TEST(RuntimeCalls, WideIntegersComeFromRealsAndDivide) {
  const auto words = wide_integers();
  const auto results = evaluate<cl_ulong, cl_ulong>(
      {"FOLD((long long)((double)(s >> 1) / 3))", "FOLD((unsigned long long)(float)(u >> 1))", "FOLD(u / (y | 1))",
       "FOLD(s % (s >> 30 | 2))", "FOLD(u * u)", "FOLD(s >> x % 128)"},
      words, "\n#define FOLD(v) (ulong)(v) + 3 * (ulong)((v) >> 64)\n" + kWide);
  const auto fold = [](Unsigned v) { return static_cast<cl_ulong>(v) + 3 * static_cast<cl_ulong>(v >> 64); };
  for (size_t i = 0; i < words[0].size(); ++i) {
    const Unsigned u = Unsigned{words[0][i]} << 64 | words[1][i];
    const auto s = static_cast<Signed>(u);
    const std::vector<cl_ulong> expected{fold(static_cast<Signed>(static_cast<double>(s >> 1) / 3)),
                                         fold(static_cast<Unsigned>(static_cast<float>(u >> 1))),
                                         fold(u / (words[1][i] | 1)),
                                         fold(s % (s >> 30 | 2)),
                                         fold(u * u),
                                         fold(s >> words[0][i] % 128)};
    for (size_t e = 0; e < expected.size(); ++e) ASSERT_EQ(results[e][i], expected[e]) << e << " of input " << i;
  }
}

TEST(RuntimeCalls, TheMathsOfCGivesItsResults) {
  constexpr double kX = 0.75;
  const std::vector<std::pair<std::string, double>> cases = {
      {"x * 3.5L + wide", 4.5 * kX},
      {"sin(2.0L * x)", std::sin(2 * kX)},
      {"__builtin_sinl(wide)", std::sin(kX)},
      {"__builtin_cosf(x) + __builtin_tan(x)", std::cos(kX) + std::tan(kX)},
      {"__builtin_asinf(x) - __builtin_acos(x) + __builtin_atanf(x)", std::asin(kX) - std::acos(kX) + std::atan(kX)},
      {"__builtin_sinhf(x) + __builtin_cosh(x) * __builtin_tanhf(x)", 2 * std::sinh(kX)},
      {"__builtin_atan2f(x, 2)", std::atan2(kX, 2)},
      {"__builtin_expf(x) + __builtin_exp2(x) + __builtin_exp10f(x)", std::exp(kX) + std::exp2(kX) + std::pow(10, kX)},
      {"__builtin_logf(x) + __builtin_log2(x) + __builtin_log10f(x)", std::log(kX) + std::log2(kX) + std::log10(kX)},
      {"__builtin_powf(x, 2.5f) + __builtin_powi(x, three)", std::pow(kX, 2.5) + kX * kX * kX},
      {"__builtin_elementwise_pow((float3)(1, x, 1), (float3)x).y", std::pow(kX, kX)},
      {"__builtin_fmodf(-5, x) + __builtin_ldexp(x, three)", 5.5},
      {"__builtin_lroundf(-6 * x) * 10 + __builtin_llrint(6 * x)", -46},
      {"__builtin_modff(-3 * x, &part)", -0.25},
      {"part", -2},
      {"(__builtin_sincosf(x, &part, &other), part - other)", std::sin(kX) - std::cos(kX)},
      {"__builtin_frexp(8 * x, &exponent)", kX},
      {"exponent", 3},
      {"__builtin_roundeven(6 * x) + __builtin_fmaf(x, x, x)", 4 + kX * kX + kX},
      {"(double)((half)wide * (half)(long)three)", 3 * kX},
      {"__imag__(z * z / (z + 1))", std::imag(std::pow(std::complex(kX, 1.0), 2) / std::complex(kX + 1, 1.0))},
      {"(__builtin_memcpy(to, from, three), to[2])", 7}};
  const auto results = evaluate<double, double>(expressions_of(cases), {std::vector<double>(64, kX)}, R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    const long double wide = x;
    const int three = 4 * x;
    const _Complex double z = __builtin_complex(x, 1.0);
    float part, other;
    int exponent;
    char from[4] = {5, 6, 7, 8}, to[4] = {0};)");
  for (size_t e = 0; e < cases.size(); ++e) EXPECT_NEAR(results[e].back(), cases[e].second, 1e-5) << cases[e].first;
}

TEST(RuntimeCalls, AProgramsOwnNamesDoNotTakeThem) {
  Session session;
  const auto out = session.buffer(std::vector{1.5});
  session.run(session.kernel(R"(
    constant double floor[] = {10, 20, 30};
    kernel void k(global double* p) { *p = __builtin_floor(*p) + floor[(int)*p]; })",
                             "k"),
              {{1}}, out);
  EXPECT_EQ(session.read(out)[0], 21);
}

}  // namespace
}  // namespace claro::test
