// Non-uniform work-groups, sub-groups and work-group functions, over ranges that use every kind of vector.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <map>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Groups : testing::TestWithParam<Range>, Session {
  /// Runs `body`, which sets `r` from `x`, and returns each group's {x, r} in the order of flattened local ids.
  std::vector<std::vector<std::pair<cl_long, cl_long>>> results_of(const std::string& body) {
    const Range& range = GetParam();
    kernel_ = kernel("kernel void k(global long* out) { long x = get_global_linear_id() * 7 % 23 + (1L << 33), r;" +
                         body + "out += 2 * get_global_linear_id(); out[0] = x; out[1] = r; }",
                     "k", "-cl-std=CL3.0");
    const auto out = buffer<cl_long>(2 * range.global[0] * range.global[1]);
    run(kernel_, range, out);
    const std::vector<cl_long> flat = read(out);
    std::map<std::pair<size_t, size_t>, std::vector<std::pair<cl_long, cl_long>>> by_id;
    for (size_t i = 0; i < flat.size() / 2; ++i)
      by_id[{i / range.global[0] / range.local[1], i % range.global[0] / range.local[0]}].emplace_back(flat[2 * i],
                                                                                                       flat[2 * i + 1]);
    std::vector<std::vector<std::pair<cl_long, cl_long>>> groups;
    groups.reserve(by_id.size());
    for (const auto& entry : by_id) groups.push_back(entry.second);
    return groups;
  }

  /// `wanted(xs, i)` is the result of item i, given the x of each item of its work-group or sub-group.
  void expect(const std::string& body, bool by_sub_group, const auto& wanted) {
    for (const auto& group : results_of(body)) {
      const size_t width = by_sub_group ? sub_group_size() : group.size();
      for (size_t first = 0; first < group.size(); first += width) {
        std::vector<cl_long> xs;
        for (size_t i = first; i < std::min(first + width, group.size()); ++i) xs.push_back(group[i].first);
        for (size_t i = 0; i < xs.size(); ++i)
          ASSERT_EQ(group[first + i].second, static_cast<cl_long>(wanted(xs, i))) << body << ", item " << first + i;
      }
    }
  }

  size_t sub_group_size() {
    const std::vector<size_t>& local = GetParam().local;
    return info<size_t>(clGetKernelSubGroupInfo, kernel_.get(), device(), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                        local.size() * sizeof(size_t), local.data());
  }

  Kernel kernel_;
};

INSTANTIATE_TEST_SUITE_P(Ranges, Groups,
                         testing::Values(Range{{128, 4}, {64, 2}}, Range{{101, 1}, {40, 1}, {3, 0}},
                                         Range{{16, 16}, {8, 8}}, Range{{12, 17}, {5, 7}}));

cl_long sum(const std::vector<cl_long>& xs, size_t count) {
  cl_long total = 0;
  for (size_t i = 0; i < count; ++i) total += xs[i];
  return total;
}

TEST_P(Groups, TheLastGroupMayBeSmaller) {
  expect("barrier(CLK_LOCAL_MEM_FENCE); r = get_local_size(0) * get_local_size(1) * 1000 + get_local_linear_id();",
         false, [](const auto& xs, size_t i) { return xs.size() * 1000 + i; });
}

TEST_P(Groups, WorkGroupFunctions) {
  expect(
      "r = work_group_scan_exclusive_add(x) - work_group_reduce_min(x) + work_group_broadcast(x, 0, 0) * 2 + "
      "work_group_any(x == 0);",
      false, [](const auto& xs, size_t i) { return sum(xs, i) - *std::ranges::min_element(xs) + xs[0] * 2; });
}

TEST_P(Groups, SubGroupsAreCutFromTheFlattenedId) {
  expect(
      "r = sub_group_scan_inclusive_add(x) + get_sub_group_size() * sub_group_reduce_max(x) + "
      "get_local_linear_id() - get_sub_group_id() * get_max_sub_group_size() - get_sub_group_local_id();",
      true, [](const auto& xs, size_t i) { return sum(xs, i + 1) + xs.size() * *std::ranges::max_element(xs); });
}

TEST_P(Groups, ShufflesAndBallotsSeeTheActiveLanes) {
  expect(
      "r = sub_group_shuffle(x, x % get_sub_group_size()); if (x % 3 == 0) r += sub_group_ballot(x & 1).x * 2L + "
      "sub_group_elect();",
      true, [](const auto& xs, size_t i) {
        cl_long ballot = 0;
        for (size_t lane = 0; lane < xs.size(); ++lane)
          ballot |= cl_long{xs[lane] % 3 == 0 && xs[lane] % 2 == 1} << lane;
        const bool elected = std::none_of(xs.begin(), xs.begin() + i, [](cl_long x) { return x % 3 == 0; });
        return xs[xs[i] % xs.size()] + (xs[i] % 3 == 0 ? ballot * 2 + elected : 0);
      });
}

TEST_P(Groups, AKernelTooLongToInlineKeepsItsLanesApart) {
  constexpr int kSteps = 1500;
  std::string body = "uint h = x; if (x % 3 != 0) {";
  for (int step = 0; step < kSteps; ++step) body += "h = (h ^ h >> 7) * 33 + " + std::to_string(step) + ";";
  expect(body + "h += sub_group_ballot(h & 1).x >> get_sub_group_local_id() & 1; } r = h;", true,
         [](const auto& xs, size_t i) {
           auto hash = static_cast<cl_uint>(xs[i]);
           if (xs[i] % 3 == 0) return hash;
           for (int step = 0; step < kSteps; ++step) hash = (hash ^ hash >> 7) * 33 + step;
           return hash + (hash & 1);
         });
}

TEST_P(Groups, ManyConditionalBarriers) {
  std::string body = "local long first; r = 0;";
  for (int step = 0; step < 12; ++step)
    body += "if (get_work_dim() * 0x2d5 >> " + std::to_string(step) + R"( & 1) {
      if (get_local_linear_id() == 0) first = x + r;
      barrier(CLK_LOCAL_MEM_FENCE);
      r += first;
      barrier(CLK_LOCAL_MEM_FENCE);
    })";
  expect(body, false, [](const auto& xs, size_t) { return xs[0] * ((1 << std::popcount(2U * 0x2d5)) - 1); });
}

TEST(Barriers, WorkItemsMayReturnAmongConditionalOnes) {
  Session session;
  const auto out = session.buffer<cl_int>(128);
  session.run(session.kernel(R"(kernel void k(global int* out, int taken, int count) {
      int id = get_global_id(0);
      if (taken & 1) { out[id] = -1; return; }
      if (taken & 2) barrier(CLK_LOCAL_MEM_FENCE);
      if (taken & 4) barrier(CLK_LOCAL_MEM_FENCE);
      if (taken & 8) barrier(CLK_LOCAL_MEM_FENCE);
      if (id >= count) { out[id] = -1; return; }
      if (taken & 16) barrier(CLK_LOCAL_MEM_FENCE);
      if (taken & 32) barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = 1;
    })",
                             "k"),
              {{128}, {64}}, out, 16, 100);
  std::vector<cl_int> expected(100, 1);
  expected.resize(128, -1);
  EXPECT_EQ(session.read(out), expected);
}

TEST_P(Groups, BitsOfABallotCountUpToTheLargestSubGroupSize) {
  expect("r = sub_group_ballot_find_msb(~0U) + sub_group_ballot_bit_count(~0U) - 2L * get_max_sub_group_size();", true,
         [](const auto&, size_t) { return -1; });
}

TEST_P(Groups, ActiveLanesAndClustersHaveTheirOwnReductions) {
  const auto of_odd = [](const std::vector<cl_long>& xs, size_t first, size_t end) {
    cl_long total = 0;
    for (size_t i = first; i < std::min(end, xs.size()); ++i) total += xs[i] % 2 * xs[i];
    return total;
  };
  expect("r = 0; if (x % 2) r = sub_group_non_uniform_reduce_add(x);", true,
         [&](const auto& xs, size_t i) { return xs[i] % 2 * of_odd(xs, 0, xs.size()); });
  expect(
      "r = 0; if (x % 2) r = sub_group_non_uniform_scan_exclusive_add(x) - sub_group_clustered_reduce_add(x, 4);", true,
      [&](const auto& xs, size_t i) { return xs[i] % 2 * (of_odd(xs, 0, i) - of_odd(xs, i / 4 * 4, i / 4 * 4 + 4)); });
  expect("r = sub_group_non_uniform_scan_inclusive_mul((char)-1) + sub_group_non_uniform_scan_exclusive_and((short)6);",
         true, [](const auto&, size_t i) { return (i % 2 ? 1 : -1) + (i == 0 ? -1 : 6); });
  expect("r = sub_group_non_uniform_scan_inclusive_logical_xor(x % 2 * 8) != 0;", true,
         [&](const auto& xs, size_t i) { return of_odd(xs, 0, i + 1) % 2; });
}

TEST_P(Groups, RotationsWrapAround) {
  expect("r = sub_group_clustered_rotate(x, -1, 4); if ((get_sub_group_local_id() | 3) >= get_sub_group_size()) r = 0;",
         true, [](const auto& xs, size_t i) { return (i | 3) < xs.size() ? xs[i / 4 * 4 + (i + 3) % 4] : 0; });
  expect("r = sub_group_rotate(x, 5); if (get_sub_group_size() < get_max_sub_group_size()) r = 0;", true,
         [&](const auto& xs, size_t i) { return xs.size() == sub_group_size() ? xs[(i + 5) % xs.size()] : 0; });
}

}  // namespace
}  // namespace claro::test
