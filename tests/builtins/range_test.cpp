// Programs take sqrt(1 - s * s) of a sine and acos of a cosine, so no approximation may leave its function's range.

#include <gtest/gtest.h>

#include "builtins/evaluate.h"

namespace claro::test {
namespace {

/// Conditions on `a`, which goes through all the floats around each centre.
void expect_near_centres(const std::vector<std::string>& conditions, const std::vector<float>& centres,
                         const std::string& options = {}) {
  constexpr int kPieces = 32;
  std::vector<std::vector<float>> inputs(2);
  for (const float centre : centres) {
    for (int piece = -kPieces; piece < kPieces; ++piece) {
      inputs[0].push_back(centre);
      inputs[1].push_back(static_cast<float>(piece));
    }
  }
  std::vector<std::string> counts;
  counts.reserve(conditions.size());
  for (const std::string& condition : conditions)
    counts.push_back(
        "({ int bad = 0; for (int j = 0; j < 1024; ++j) { float c; const float a = as_float(as_int(x) + "
        "1024 * (int)y + j); bad += !(" +
        condition + "); } bad; })");
  const auto results = evaluate<cl_int, float>(counts, inputs, "", options);
  for (size_t e = 0; e < conditions.size(); ++e)
    for (size_t i = 0; i < results[e].size(); ++i)
      ASSERT_EQ(results[e][i], 0) << conditions[e] << " near " << inputs[0][i] << ' ' << options;
}

TEST(Range, SinesAndCosinesStayWithinOne) {
  std::vector<float> peaks{1e-4f, 1e4f, 1e7f, 1e30f};
  for (const int quarter_turns : {-3, -2, -1, 1, 2, 3, 4, 5, 101, 102}) peaks.push_back(quarter_turns * 1.57079633f);
  for (const char* options : {"", "-cl-fast-relaxed-math"})
    expect_near_centres({"fabs(native_sin(a)) <= 1", "fabs(native_cos(a)) <= 1", "fabs(half_sin(a)) <= 1",
                         "fabs(half_cos(a)) <= 1", "fabs(sin(a)) <= 1", "fabs(cos(a)) <= 1",
                         "fabs(sincos(a, &c)) <= 1 && fabs(c) <= 1", "fabs(sinpi(a * M_1_PI_F)) <= 1"},
                        peaks, options);
}

TEST(Range, OtherBoundedFunctionsKeepTheirBounds) {
  const std::vector<float> edges{1e-8f, 1e-7f, 1e-6f, 3e-4f, 1, 3.9f, 9, 17, 80, 1e10f};
  for (const char* options : {"", "-cl-fast-relaxed-math"})
    expect_near_centres({"native_exp(-a) <= 1 && native_exp(-a) >= 0", "native_exp2(-a) <= 1", "half_exp10(-a) <= 1",
                         "exp(-a) <= 1", "tanh(a) <= 1", "erf(a) <= 1", "erfc(-a) <= 2 && erfc(a) >= 0",
                         "cosh(fmin(a, 80.0f)) >= 1", "atan(a) <= M_PI_2_F", "asinpi(fmin(a, 1.0f)) <= 0.5f",
                         "acospi(-fmin(a, 1.0f)) <= 1", "smoothstep(0.0f, 1.0f, a) <= 1", "fract(-a, &c) < 1"},
                        edges, options);
}

}  // namespace
}  // namespace claro::test
