// cl_intel_subgroups, which the CPU has.

#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "common/counting.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct IntelSubGroups : testing::Test, Session {
  IntelSubGroups() : Session(CL_DEVICE_TYPE_CPU) {}
};

TEST_F(IntelSubGroups, ShufflesGoOnIntoTheSecondValue) {
  const auto out = buffer<cl_float>(4 * 16);
  run(kernel(R"(
    kernel void k(global float4* out) {
      const uint lane = get_sub_group_local_id();
      const float2 x = (float2)(0, lane);
      out[lane] = (float4)(intel_sub_group_shuffle(x, 15 - lane).y, intel_sub_group_shuffle_xor(x, 5).y,
                           intel_sub_group_shuffle_down(x, x + 16, 3).y, intel_sub_group_shuffle_up(x - 16, x, 3).y);
    })",
             "k"),
      {{16}, {16}}, out);
  std::vector<cl_float> expected;
  for (int lane = 0; lane < 16; ++lane)
    for (const int value : {15 - lane, lane ^ 5, lane + 3, lane - 3}) expected.push_back(static_cast<cl_float>(value));
  EXPECT_EQ(read(out), expected);
}

TEST_F(IntelSubGroups, AnOptionMayNameAFunction) {
  const auto out = buffer<cl_uint>(1);
  run(kernel("kernel void k(global uint* out) { *out = FROM(get_local_id(0), 9); }", "k",
             "-DFROM=intel_sub_group_shuffle"),
      {{16}, {16}}, out);
  EXPECT_EQ(read(out)[0], 9);
}

TEST_F(IntelSubGroups, ARequiredRowOfEightIsASubGroup) {
  const Kernel rows = kernel(R"(
    __attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(global uint* data) {
      data += 16 * get_local_id(1);
      intel_sub_group_block_write2(data, intel_sub_group_block_read2(data).yx);
    })",
                             "k");
  const auto data = buffer(counting(64));
  run(rows, {{8, 4}, {8, 4}}, data);
  std::vector<cl_uint> expected = counting(64);
  for (cl_uint& number : expected) number ^= 8;
  EXPECT_EQ(read(data), expected);
  EXPECT_EQ(
      info<size_t>(clGetKernelSubGroupInfo, rows.get(), device(), CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, nullptr),
      0);
}

TEST_F(IntelSubGroups, BlocksOfAnImageAreClampedOrCut) {
  constexpr int kWidth = 12, kHeight = 3;
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, kWidth, kHeight};
  std::vector<cl_uint> pixels = counting(size_t{kWidth} * kHeight);
  const auto from = create(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
  const auto to = create(clCreateImage, context(), 0, &format, &shape, nullptr);
  run(kernel(R"(
    kernel void k(read_only image2d_t from, write_only image2d_t to) {
      intel_sub_group_block_write4(to, (int2)0, intel_sub_group_block_read4(from, (int2)(-8, 1)));
    })",
             "k"),
      {{16}, {16}}, from, to);
  const size_t corner[3] = {}, whole[] = {kWidth, kHeight, 1};
  check(clEnqueueReadImage(queue(), to, CL_TRUE, corner, whole, 0, 0, pixels.data(), 0, nullptr, nullptr));
  for (int y = 0; y < kHeight; ++y)
    for (int x = 0; x < kWidth; ++x)
      EXPECT_EQ(pixels[y * kWidth + x], std::min(y + 1, kHeight - 1) * kWidth + std::max(x - 2, 0)) << x << ", " << y;
}

}  // namespace
}  // namespace claro::test
