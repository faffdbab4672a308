// Work-items that take different paths, wait for one another, or overwrite what another path would have read.

#include <gmock/gmock.h>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Divergence : testing::Test, Session {
  static constexpr size_t kItems = 384, kGroup = 96;

  /// `body` sets `is_right`. It has `shared`, which starts as zeros, and `tile`, which has a word for each work-item.
  void expect_right(const std::string& body, const std::string& qualifier = "volatile") {
    const auto out = buffer<cl_int>(kItems);
    run(kernel("kernel void k(global int* out, global uint* " + std::string(qualifier == "restrict" ? qualifier : "") +
                   " plain) { volatile global uint* shared = plain; local uint tile[96];" +
                   "uint id = get_local_id(0), size = get_local_size(0); bool is_right = true;" + body +
                   "out[get_global_id(0)] = is_right; }",
               "k", "-cl-std=CL3.0"),
        {{kItems}, {kGroup}}, out, buffer<cl_uint>(4096));
    EXPECT_THAT(read(out), testing::Each(1)) << body;
  }
};

TEST_F(Divergence, AGuardedReadKeepsItsValueAcrossABarrier) {
  expect_right(R"(tile[id] = 7; barrier(CLK_LOCAL_MEM_FENCE);
      uint first = id == 0 ? tile[0] : 0, last = id == 95 ? tile[95] : 0; tile[id] = 100; barrier(CLK_LOCAL_MEM_FENCE);
      is_right = first + last + tile[95 - id] == (id % 95 == 0 ? 107 : 100);)");
}

TEST_F(Divergence, ACounterReadUnderALockDiffersBetweenWorkItems) {
  expect_right(R"(local uint lock, count; if (id == 0) lock = count = 0; tile[id] = 0; barrier(CLK_LOCAL_MEM_FENCE);
      while (atomic_cmpxchg(&lock, 0, 1)); mem_fence(CLK_LOCAL_MEM_FENCE);
      uint turn = count++; mem_fence(CLK_LOCAL_MEM_FENCE); atomic_xchg(&lock, 0); barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&tile[turn]); barrier(CLK_LOCAL_MEM_FENCE); is_right = tile[id] == 1;)");
}

TEST_F(Divergence, RestrictDoesNotHideWhatOtherWorkItemsWrote) {
  expect_right(R"(global uint* own = plain + get_group_id(0) * 96; uint before = own[0]; barrier(CLK_GLOBAL_MEM_FENCE);
      if (id == 1) own[0] = 5; barrier(CLK_GLOBAL_MEM_FENCE); is_right = own[0] - before == 5;)",
               "restrict");
}

/// Each sends the work-items of a sub-group different ways, for different times.
constexpr const char* kPartings[] = {
    "uint seen = *shared, old; do old = seen; while ((seen = atomic_cmpxchg(shared, old, old + 1)) != old);",
    "while (atomic_cmpxchg(shared, 0, 1)); shared[1]++; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(shared, 0);",
    "for (bool done = false; !done;) if (!atomic_xchg(shared + id % 3, 1)) { atomic_xchg(shared + id % 3, 0); done = "
    "1; }",
    "uint ticket = atomic_inc(shared + 2 * get_group_id(0)); while (shared[2 * get_group_id(0) + 1] != ticket);"
    "atomic_inc(shared + 2 * get_group_id(0) + 1);",
    "for (uint i = 0; i < id % 3; ++i) { while (atomic_xchg(shared, 1)); shared[1] += i; atomic_xchg(shared, 0); }",
    "if (id % 16 == 0) while (atomic_inc(shared + get_global_id(0)) < 50);",
    "if (id % 2 == 0) while (!shared[get_global_id(0)]); else shared[get_global_id(0) - 1] = 1;",
};

TEST_F(Divergence, GroupFunctionsWaitForAllThatReachThem) {
  for (const std::string parting : kPartings) {
    expect_right("uint lane = get_sub_group_local_id(), width = get_sub_group_size();" + parting + R"(
        uint sum = lane + 1;
        for (uint step = 1; step < width; step *= 2) sum += sub_group_shuffle_xor(sum, step);
        is_right = sum == width * (width + 1) / 2 & popcount(sub_group_ballot(1).x) == width;
        is_right &= sub_group_elect() == (lane == 0) & sub_group_scan_exclusive_add(1) == lane;
        is_right &= work_group_reduce_add(1) == size;)");
  }
}

TEST_F(Divergence, InsideBranchesAndLoopsOnlyTheirOwnWorkItemsTakePart) {
  for (const std::string parting : {kPartings[0], kPartings[1]}) {
    expect_right(
        "uint lane = get_sub_group_local_id(), all = sub_group_ballot(1).x;"
        "for (uint round = 0; round <= lane % 4; ++round) { if (lane % 2 == 1 || lane == 4) {" +
        parting + R"(
          uint staying = round == 0 ? 0xffffffff : round == 1 ? 0xeeeeeeee : round == 2 ? 0xcccccccc : 0x88888888;
          is_right &= sub_group_ballot(1).x == (all & staying & 0xaaaaaaba);
        } }
        is_right &= sub_group_ballot(1).x == all;)");
  }
}

TEST_F(Divergence, AFunctionBeforeABreakBelongsToItsIteration) {
  for (const std::string leave : {"break;", "done = true;"}) {
    expect_right(R"(uint key = get_sub_group_local_id() % 4, all = sub_group_ballot(1).x;
        for (bool done = false; !done;) {
          if (sub_group_broadcast_first(key) != key) continue;
          is_right = sub_group_ballot(1).x == (all & 0x11111111 << key);)" +
                 leave + "}");
  }
}

TEST_F(Divergence, AFunctionBeforeABreakBelongsToItsIterationWithinAMacroToo) {
  for (const std::string loop : {"for (;;)", "while (true)", "while (key < 4)", "_Pragma(\"nounroll\") while (1)"}) {
    expect_right("\n#define TAKE_TURNS " + loop + R"( { if (sub_group_broadcast_first(key) != key) continue; \
          own = sub_group_ballot(1).x; break; } after = sub_group_ballot(1).x;
        uint key = get_sub_group_local_id() % 4, all = sub_group_ballot(1).x, own, after;
        TAKE_TURNS is_right = own == (all & 0x11111111 << key) & after == all;)");
  }
}

TEST_F(Divergence, ALockMayBeReleasedOnEitherSideOfABranch) {
  const std::string lock = R"(volatile global uint* own = shared + 4 * get_group_id(0); uint taken = 0;
      #define LOCK while (atomic_cmpxchg(own, 0, 1)) {} mem_fence(CLK_GLOBAL_MEM_FENCE)
      #define UNLOCK mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(own, 0)
      )";
  for (const std::string take :
       {"for (;;) { LOCK; if (own[1] >= 40) { UNLOCK; break; } ++own[1]; UNLOCK; taken += !!sub_group_ballot(1).x; }",
        "LOCK; if (own[1] < 40) { ++own[1]; UNLOCK; taken = !!sub_group_ballot(1).x; } else { own[2] = 1; UNLOCK; }",
        "LOCK; uint ticket = own[1]++; UNLOCK; taken = work_group_reduce_add(0) + (ticket < 40);"})
    expect_right(lock + take + "is_right = work_group_reduce_add(taken) == 40;");
}

TEST_F(Divergence, PrivateVariablesHaveTheAlignmentThatTheyAskFor) {
  expect_right(R"(char small[3] __attribute__((aligned(256))); int large[40] __attribute__((aligned(2048)));
      private char* volatile first = small; private int* volatile second = large;
      first[2] = id; second[39] = id; barrier(CLK_LOCAL_MEM_FENCE);
      is_right = (ulong)first % 256 == 0 & (ulong)second % 2048 == 0 & first[2] == id & second[39] == id;)");
}

}  // namespace
}  // namespace claro::test
