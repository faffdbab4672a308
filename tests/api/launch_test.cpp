#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <cfloat>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Launches : testing::Test, Session {};

TEST_F(Launches, ReportedLimitsReallyLaunch) {
  const Kernel reverse = kernel(R"(
    kernel void reverse(global uint* out, local uint* all, uint last) {
      uint id = get_local_id(0) + get_local_id(1) + get_local_id(2);
      all[last - id] = id;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = all[last - (get_local_size(0) * get_local_size(1) * get_local_size(2) - 1 - id)];
    })",
                                "reverse");
  const auto limits = info<std::array<size_t, 3>>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const auto local_bytes = info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE);
  for (size_t axis = 0; axis < 3; ++axis) {
    std::vector<size_t> group{1, 1, 1};
    group[axis] = limits[axis];
    const auto out = buffer<cl_uint>(limits[axis]);
    run(reverse, {group, group}, out, Local{local_bytes}, static_cast<cl_uint>(local_bytes / sizeof(cl_uint) - 1));
    const std::vector<cl_uint> got = read(out);
    for (size_t id = 0; id < got.size(); ++id) ASSERT_EQ(got[id], got.size() - 1 - id) << axis;
  }
}

TEST_F(Launches, ArgumentsAreTakenAtEnqueueAndByClones) {
  const Kernel put = kernel(R"(
    kernel void put(global int* out, int place, global int* maybe) { out[place] = maybe ? -1 : place + 1; })",
                            "put");
  const auto out = buffer<cl_int>(3);
  const Event gate = user_event();
  cl_event gates[] = {gate};
  check(clEnqueueBarrierWithWaitList(queue(), 1, gates, nullptr));
  set_arguments(put, out, 0, cl_mem{});
  const Kernel clone(clCloneKernel(put, nullptr));
  set_argument(put, 1, 1);
  check(enqueue(put, {{1}}));
  set_argument(put, 1, 2);
  check(enqueue(put, {{0}}));
  check(clEnqueueTask(queue(), clone, 0, nullptr, nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(out), (std::vector{1, 2, 0}));
}

TEST_F(Launches, ARequiredSizeIsUsedWhenNoneIsGiven) {
  const auto out = buffer<cl_int>(1);
  run(kernel(
          "kernel __attribute__((reqd_work_group_size(6, 1, 1))) void k(global int* out) { *out = get_local_size(0); }",
          "k"),
      {{600}}, out);
  EXPECT_EQ(read(out)[0], 6);
}

TEST_F(Launches, TheHostsFloatingPointModeNeitherAppliesNorChanges) {
  const Kernel divide = kernel("kernel void divide(global float* x) { x[0] += x[1]; x[1] /= x[2]; }", "divide");
  const auto numbers = buffer<float>({1, FLT_EPSILON / 4, 0});
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
  run(divide, {{1}}, numbers);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO), 0);
  std::fesetenv(FE_DFL_ENV);
  EXPECT_EQ(read(numbers), (std::vector<float>{1, CL_INFINITY, 0}));
}

}  // namespace
}  // namespace claro::test
