// -cl-denorms-are-zero.

#include <gtest/gtest.h>

#include <cfloat>

#include "common/environment.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using Words = std::vector<cl_uint>;

struct Subnormals : testing::Test, Session {
  [[nodiscard]] Kernel flushing(std::string_view source) const {
    return kernel(source, "k", "-cl-std=CL3.0 -cl-denorms-are-zero");
  }
};

TEST_F(Subnormals, ArithmeticFlushesInEveryVariantAndCopiesDoNot) {
  constexpr std::string_view kSource = R"(kernel void k(global float* out, global const float* in, int one) {
    float tiny = in[0], least = in[1], height = get_local_size(1);
    float results[] = {tiny * one, tiny * height, tiny / one, tiny - (one - 1), least / 2, tiny * 1e30f, tiny > 0,
                       sqrt(tiny), fma(tiny, 1e30f, 0), tiny};
    for (int j = 0; j < 10; ++j) out[get_global_id(0) * 10 + j] = results[j];
  })";
  Words wanted(64 * 10);
  for (size_t index = 9; index < wanted.size(); index += 10) wanted[index] = 1;
  for (const auto& [name, value] :
       {std::pair("CLARO_GPU_TUNING", "0"), std::pair("CLARO_GPU_TUNING", "2"), std::pair("CLARO_VECTOR_WIDTH", "1")}) {
    const ScopedVariable setting(name, value);
    const auto out = buffer<cl_uint>(wanted.size());
    run(flushing(kSource), {{64}, {32}}, out, buffer(std::vector{FLT_TRUE_MIN, FLT_MIN}), 1);
    EXPECT_EQ(read(out), wanted) << name << '=' << value;
  }
}

TEST_F(Subnormals, TheHostAndOtherKernelsKeepThem) {
  constexpr std::string_view kSource = "kernel void k(global float* p) { p[get_global_id(0)] *= 2; }";
  const Kernel flushes = flushing(kSource), keeps = kernel(kSource, "k");
  for (const size_t count : {1, 1, 100'000}) {
    const auto first = buffer(Words(count, 1)), second = buffer(Words(count, 1));
    run(flushes, {{count}}, first);
    run(keeps, {{count}}, second);
    EXPECT_TRUE(read(first) == Words(count, 0) && read(second) == Words(count, 2));
    const volatile float least = FLT_MIN;
    EXPECT_GT(least / 2, 0);
  }
}

TEST_F(Subnormals, ChildKernelsFlushToo) {
  const auto children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  const auto out = buffer(Words(64, 1));
  run(flushing(R"(kernel void k(global float* p) {
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(64), ^{ p[get_global_id(0)] *= 2; });
      })"),
      {{1}}, out);
  EXPECT_EQ(read(out), Words(64, 0));
}

TEST_F(Subnormals, ThoseOfHalfStay) {
  const auto halves = buffer(std::vector<cl_half>{1, 0, 0, 0, 0, 0});
  run(flushing(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void k(global half* p, double tiny) {
        p[1] = p[0] + p[0];
        p[2] = nextafter(p[2], p[0]);
        vstore_half(vload_half(0, p) * 3, 3, p);
        vstore_half_rtp(tiny, 4, p);
        p[5] = max(p[0], p[5]);
      })"),
      {{1}}, halves, 1e-50);
  EXPECT_EQ(read(halves), (std::vector<cl_half>{1, 2, 1, 3, 1, 1}));
}

}  // namespace
}  // namespace claro::test
