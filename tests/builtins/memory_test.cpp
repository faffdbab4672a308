#include <gtest/gtest.h>

#include <numeric>

#include "builtins/evaluate.h"

namespace claro::test {
namespace {

std::vector<int> count_to(size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(WorkItems, AnyDimensionHasAnAnswer) {
  const auto results = evaluate<int, int>({"get_global_size(x)", "get_global_id(x)", "get_global_linear_id()",
                                           "get_num_groups(x) * get_local_size(x) + get_global_offset(x)"},
                                          {{1, 2, 0, 3, -1}});
  EXPECT_EQ(results, (std::vector<std::vector<int>>{{1, 1, 5, 1, 1}, {0, 0, 2, 0, 0}, count_to(5), {1, 1, 5, 1, 1}}));
}

TEST(AsyncCopy, GathersAndScattersWithAnyShapeOfGroup) {
  Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void copy(global int* out, global const int* in) {
      local int tile[50];
      event_t event = async_work_group_strided_copy(tile, in, 50, 3, 0);
      wait_group_events(1, &event);
      out[100 + get_local_id(1) * 5 + get_local_id(0)] = tile[49 - get_local_id(0)];
      event = async_work_group_strided_copy(out, tile, 50, 2, 0);
      wait_group_events(1, &event);
    })",
                                       "copy");
  const auto out = session.buffer<int>(115);
  session.run(kernel, {{5, 3}, {5, 3}}, out, session.buffer(count_to(150)));

  std::vector<int> expected(115);
  for (int i = 0; i < 50; ++i) expected[2 * i] = 3 * i;
  for (int i = 0; i < 15; ++i) expected[100 + i] = 3 * (49 - i % 5);
  EXPECT_EQ(session.read(out), expected);
}

TEST(VectorAccess, NeedsOnlyTheAlignmentOfAnElementAndTouchesNothingElse) {
  Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void move(global int* out, global const int* in) {
      vstore3(vload3(1, in), 1, out + 1);
      vstore4(vload4(1, in + 3), 2, out + 1);
      ushort halves[8] = {0};
      vstorea_half3(convert_float3(vload3(0, in + 1)), 1, (half*)halves);
      vstore2(convert_int2(vload_half2(3, (half*)halves)), 0, out);
    })",
                                       "move");
  const auto out = session.buffer(std::vector(14, -1));
  session.run(kernel, {{1}}, out, session.buffer(count_to(11)));
  EXPECT_EQ(session.read(out), (std::vector{3, 0, -1, -1, 3, 4, 5, -1, -1, 7, 8, 9, 10, -1}));
}

TEST(Atomics, LoseNoUpdate) {
  Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void update(global long* out) {
      const long i = get_global_id(0);
      atom_inc(out);
      atom_add(out + 1, i << 32);
      atom_min(out + 2, -i);
      atom_max((global ulong*)out + 3, (ulong)-i);
      for (long seen = 0, old; (old = atom_cmpxchg(out + 4, seen, seen + 2)) != seen;) seen = old;
      atomic_fetch_sub_explicit((global atomic_long*)out + 5, 3L, memory_order_relaxed, memory_scope_work_group);
    })",
                                       "update", "-cl-std=CL3.0");
  constexpr int64_t kCount = 4096;
  const auto out = session.buffer<int64_t>(6);
  session.run(kernel, {{kCount}}, out);
  EXPECT_EQ(session.read(out),
            (std::vector<int64_t>{kCount, kCount * (kCount - 1) / 2 << 32, 1 - kCount, -1, 2 * kCount, -3 * kCount}));
}

}  // namespace
}  // namespace claro::test
