// A launch gives the same bits, whatever its code knows of it and however wide its vectors are.

#include <gtest/gtest.h>

#include "common/environment.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

constexpr const char* kSource = R"(kernel void k(global uint* out, global const float* in, int n) {
  size_t i = get_global_id(0);
  float x = in[i], size = get_local_size(0), sum = 0;
  for (int j = 0; j < n * 9; ++j) sum += in[j] * x;
  float product = size * 0.1f;
  float results[] = {size * 0.1f + x, n * 0.1f + x, mad((float)n, 0.1f, x), product + x, x / size / n, sum,
                     x + size + 0.1f + n, 1 / sqrt(x * x + size), (double)n * 0.1 + x, (uint)x, (uchar)(x * 1e3f),
                     (int)(size * 1e9f), (uint)(n * -1.0f), (short)(n * 1e4f), fmin(x * 0, x * -0.0f), fmax(x * 0, 0)};
  for (int j = 0; j < 16; ++j) out[i * 16 + j] = as_uint(results[j]);
})";

struct Rounding : testing::TestWithParam<const char*>, Session {
  static constexpr size_t kItems = 7 * 3 * 5 * 2;

  std::vector<cl_uint> launch(const Kernel& subject, size_t local) {
    std::vector<float> in(kItems);
    for (size_t i = 0; i < kItems; ++i) in[i] = -0.7F * static_cast<float>(1 + i * i % 13);
    const auto out = buffer<cl_uint>(16 * kItems);
    run(subject, {{kItems}, {local}}, out, buffer(in), 7);
    return read(out);
  }

  Kernel kernel_with(const char* setting, const char* value) {
    const ScopedVariable variable(setting, value);
    return kernel(kSource, "k", GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(Options, Rounding, testing::Values("", "-cl-mad-enable", "-cl-fast-relaxed-math"));

TEST_P(Rounding, IsTheSameInEveryVariant) {
  const Kernel general = kernel_with("CLARO_GPU_TUNING", "0");
  launch(general, 3);
  launch(general, 5);
  const std::vector<cl_uint> expected = launch(general, 7);
  EXPECT_EQ(launch(kernel_with("CLARO_GPU_TUNING", "2"), 7), expected);
  EXPECT_EQ(launch(kernel_with("CLARO_VECTOR_WIDTH", "1"), 7), expected);
}

}  // namespace
}  // namespace claro::test
