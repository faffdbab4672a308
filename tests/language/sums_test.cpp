// A device may collect additions and hand them over later, and may run several groups in one vector.

#include <gtest/gtest.h>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Sums : testing::Test, Session {};

TEST_F(Sums, HistogramsOfAnySizeCountEveryLaunch) {
  const Kernel count = kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    kernel void count(global int* bins, global ulong* totals, uint size) {
      uint i = get_global_id(0);
      atomic_inc(bins + i * 7 % size);
      if (i % 3 == 0) atomic_sub(bins + i % size, 5);
      atom_add(totals + i % 3, (ulong)i << 20);
    })",
                              "count");
  constexpr cl_uint kItems = 50'000, kLaunches = 3;
  for (const cl_uint size : {1, 33, 20'000, 3'000'000, 33}) {
    std::vector<cl_int> expected(size, 9);
    std::vector<cl_ulong> expected_totals(3);
    const auto bins = buffer(expected);
    const auto totals = buffer(expected_totals);
    for (cl_uint launch = 0; launch < kLaunches; ++launch) {
      run(count, {{kItems}}, bins, totals, size);
      for (cl_uint i = 0; i < kItems; ++i) {
        ++expected[i * 7 % size];
        expected[i % size] -= i % 3 == 0 ? 5 : 0;
        expected_totals[i % 3] += cl_ulong{i} << 20;
      }
    }
    ASSERT_EQ(read(bins), expected) << size;
    ASSERT_EQ(read(totals), expected_totals) << size;
  }
}

TEST_F(Sums, AnAdditionShowsThroughAnotherArgument) {
  const Kernel add = kernel(R"(
    kernel void add(global int* added, global volatile int* same, global int* seen) {
      atomic_add(added + get_global_id(0), 5);
      seen[get_global_id(0)] = same[get_global_id(0)];
    })",
                            "add");
  constexpr size_t kItems = 4096;
  const auto data = buffer<cl_int>(kItems), seen = buffer<cl_int>(kItems);
  run(add, {{kItems}}, data, data, seen);
  EXPECT_EQ(read(seen), std::vector<cl_int>(kItems, 5));
}

TEST_F(Sums, GroupsOfOneKeepTheirLocalMemoryApart) {
  const Program program = build(R"(
    int sum(local int* tile, local int* count, int n) {
      *count = 0;
      for (int i = 0; i < n; ++i) tile[i] = i * get_group_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int i = 0; i < n; ++i) atomic_add(count, tile[(i + get_group_id(0)) % n]);
      return *count;
    }
    kernel void declared(global int* out, int n) {
      local int first[16], second[16], count;
      out[get_global_id(0)] = sum(get_group_id(0) % 3 ? first : second, &count, n);
    }
    kernel void given(global int* out, int n, local int* tile) {
      local int count;
      out[get_global_id(0)] = sum(tile, &count, n);
    })");
  for (const size_t groups : {3, 12, 1001}) {
    std::vector<cl_int> expected(groups);
    for (size_t group = 0; group < groups; ++group) expected[group] = static_cast<cl_int>(45 * group);
    const auto declared = buffer<cl_int>(groups), given = buffer<cl_int>(groups);
    run(kernel(program, "declared"), {{groups}, {1}}, declared, cl_int{10});
    run(kernel(program, "given"), {{groups}, {1}}, given, cl_int{10}, Local{64});
    EXPECT_EQ(read(declared), expected);
    EXPECT_EQ(read(given), expected);
  }
}

}  // namespace
}  // namespace claro::test
