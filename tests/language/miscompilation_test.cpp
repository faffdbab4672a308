// Programs that LLVM or NVIDIA's assembler get wrong by themselves.

#include <gmock/gmock.h>

#include "common/counting.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Miscompilation : testing::Test, Session {
  /// `body` sets `is_right`. Word i of `numbers` holds i.
  void expect_right(const std::string& declarations, const std::string& body) {
    constexpr size_t kItems = 64;
    const auto out = buffer(std::vector<cl_int>(kItems));
    run(kernel(declarations + "kernel void k(global int* out, global uint* numbers, uint one) {" +
                   "uint id = get_global_id(0); bool is_right;" + body + "out[id] = is_right; }",
               "k", "-cl-std=CL3.0"),
        {{kItems}, {kItems}}, out, buffer(counting(1024)), cl_uint{1});
    EXPECT_THAT(read(out), testing::Each(1)) << body;
  }
};

TEST_F(Miscompilation, OneIndexIntoElementsOfTwoSizesGivesTwoAddresses) {
  expect_right("", R"(uint i = id * 4 * one;
      is_right = numbers[i] + *(global uint*)((global char*)numbers + i) * 1000 == i + id * 1000;)");
}

TEST_F(Miscompilation, NarrowIndicesThatDifferByManyBytesGiveTwoAddresses) {
  expect_right("", "uchar i = id * one & 63, j = i + 64; is_right = numbers[j] - numbers[i] == 64;");
}

TEST_F(Miscompilation, TablesOfThreeComponentVectorsKeepTheirGaps) {
  expect_right(R"(constant uchar3 bytes[] = {(uchar3)(1, 2, 3), (uchar3)(4, 5, 6)};
                  constant struct { float3 at; short3 tint; int mass; } bodies[] = {{1, 2, 3}, {4, 5, 6}};)",
               R"(int3 own[] = {(int3)(1, 2, 3), (int3)(4, 5, 6), 7};
                  is_right = bytes[one].x == 4 & own[one].z == 6 & bodies[one].tint.y == 5 & bodies[one].mass == 6;)");
}

TEST_F(Miscompilation, ASwizzleOfATemporaryFollowsConstantsInAVectorLiteral) {
  expect_right("uint4 from(uint first) { return first + (uint4)(0, 1, 2, 3); }", R"(
      uint8 wide = (uint8)((uint4)7, (one ? vload8(id, numbers) : (uint8)0).s1117);
      uint4 single = (uint4)((uint2)(5, 6), from(id).w, 9), several = (uint4)(from(id).zy, from(one).x, from(id).w);
      struct { uint4 v[2]; } nested = {{0, {(uint2)8, from(id).wx}}};
      is_right = all(wide.lo == 7) && all(wide.hi == id * 8 + (uint4)(1, 1, 1, 7)) &&
                 all(single == (uint4)(5, 6, id + 3, 9)) && all(several == (uint4)(id + 2, id + 1, 1, id + 3)) &&
                 all(nested.v[1] == (uint4)(8, 8, id + 3, id));)");
}

TEST_F(Miscompilation, ABoolPicksOneOfAVectorsFirstTwoComponents) {
  expect_right("", R"(bool is_odd = id & one, is_set = one;
      uint4 own = id + (uint4)(10, 20, 30, 40);
      uint picked = own[is_odd] + own[is_set];
      own[is_odd] = 0;
      global uint4* shared = (global uint4*)numbers + 2 * id + 1;
      (*shared)[is_set] = 7;
      is_right = picked == 2 * id + 30 + id % 2 * 10 && all(own.zw == id + (uint2)(30, 40)) &&
                 own.x + own.y == id + 20 - id % 2 * 10 && shared->y == 7 && shared[-1].w == 8 * id + 3;)");
}

TEST_F(Miscompilation, ASubscriptOfASwizzleWritesTheComponentThatItReads) {
  expect_right("", R"(uint odd = id & one;
      uint4 direct = 0, nested = 0;
      global uint4* shared = (global uint4*)numbers + id;
      direct.wx[odd] = 5;
      (nested.wzyx.even)[odd] += 6;
      ++shared->zy[odd];
      is_right = all(direct == (uint4)(odd, 0, 0, !odd) * 5) && all(nested == (uint4)(0, odd, 0, !odd) * 6) &&
                 all(*shared == 4 * id + (uint4)(0, 1 + odd, 3 - odd, 3)) && direct.wx[odd] == 5;)");
}

TEST_F(Miscompilation, TheFourthComponentOfThreeIsWrittenToNoEffect) {
  expect_right("", R"(uint3 v = (uint3)(1, 2, 3) + id;
      for (uint i = 0; i <= one; ++i) v.hi[i] = 7 + i;
      is_right = all(v == (uint3)(1 + id, 2 + id, 7));)");
}

TEST_F(Miscompilation, HalvesOfAThreeComponentSwizzle) {
  expect_right("", R"(uint4 v = (uint4)(1, 2, 3, 4) + id, w = v;
      global uint16* wide = (global uint16*)numbers + id;
      uint2 odd = v.wzy.odd;
      w.xyz.hi.x = 8;
      w.wyx.lo += 10;
      is_right = v.xyz.hi.x == 3 + id && odd.x == 3 + id && wide->sfa3.hi[one - 1] == 16 * id + 3 &&
                 sizeof v.xyz.hi == 8 && all(w == (uint4)(1 + id, 12 + id, 8, 14 + id));)");
}

TEST_F(Miscompilation, LogicOnConstantVectorsSetsAllBits) {
  expect_right(R"(constant int4 both = (int4)(0, 0, 5, -3) && (int4)(0, 2, 0, 8);
                  constant long2 either[] = {(double2)(-0.0, NAN) || 0, 1 && ((long2)(4, 0) || (long2)0)};)",
               R"(const char2 own = (uchar2)(0, 128) || (uchar2)0, negated = -own;
      uint calls = 0;
      is_right = all(both == (int4)(0, 0, 0, -1)) && all(either[one - 1] == (long2)(0, -1)) && either[one].x == -1 &&
                 all(negated == (char2)(0, 1)) && all(((uint2)(one, 0) && ++calls) == (int2)(-1, 0)) && calls == 1;
      if (own.y != -1) is_right = false;)");
}

TEST_F(Miscompilation, ANullPointerThatMightHavePointedToAVariableStaysNull) {
  for (const std::string space : {"private", "local"})
    expect_right("", space + R"( uint values[4];
      uint* found = 0;
      for (uint i = 0; i < 2 * one; ++i) {
        if (id == i) found = values + i;
        if (id <= i * one) *found = i;
      }
      uint* volatile kept = found;
      is_right = id < 2 ? kept && *kept == 1 : !kept;)");
}

TEST_F(Miscompilation, NanIsAConstantExpression) {
  expect_right("constant float gaps[] = {1, NAN}; constant double2 wide = (double2)(-NAN); global half last = NAN;",
               "is_right = as_uint(gaps[one]) == INT_MAX && all(isnan(wide)) && isnan(last) && sizeof NAN == 4;");
}

TEST_F(Miscompilation, AHintOfAlignmentGivesItsPointerBack) {
  expect_right("constant uint table[] = {4, 5};", R"(uint own[] = {id, 7};
      global uint* next = numbers;
      global uint* second = __builtin_assume_aligned(++next, 16, 4);
      is_right = second[id] == id + 1 && next == second && ((constant uint*)__builtin_assume_aligned(table, 4))[one] == 5 &&
                 ((private uint*)__builtin_assume_aligned(own, 4))[one] == 7;)");
}

TEST_F(Miscompilation, ASubGroupMeetsAgainAfterALoopThatSomeLeaveSoonAfterItsBarrier) {
  expect_right("", R"(is_right = true;
      const uint lanes = get_sub_group_size(), lane = get_sub_group_local_id();
      for (uint round = 0; round < 2 + one; ++round) {
        is_right &= sub_group_reduce_add(one + round) == lanes * (1 + round);
        for (uint i = 0; i < one + lane % 4; ++i) {
          if (i < one) barrier(CLK_LOCAL_MEM_FENCE);
          numbers[64 * i + id] += i;
        }
      })");
}

TEST_F(Miscompilation, ASubGroupMeetsAgainAfterABranchWhoseBarrierIsPassedBy) {
  expect_right("", R"(is_right = true;
      for (uint round = 0; round < 3 + one; ++round) {
        if (round == 0 || id % 3 == round % 3) {
          numbers[id] += round;
          if (round < one) barrier(CLK_LOCAL_MEM_FENCE);
          numbers[64 + id] += round;
        }
        is_right &= sub_group_reduce_add(one + round) == get_sub_group_size() * (1 + round);
      })");
}

TEST_F(Miscompilation, AShortMinimumIsComparedWithItsLimit) {
  expect_right("", R"(uint sum = 0;
      for (uint i = 0; i <= id % 5; ++i) {
        switch (min((ulong)((ushort)one & 63) / 7, 2UL)) {
          case 0: sum += numbers[i + 1];
          case 2: break;
          default: numbers[100 + id] += i;
        }
      }
      is_right = sum == (id % 5 + 1) * (id % 5 + 2) / 2;)");
}

TEST_F(Miscompilation, LanesLeaveALockOneAtATime) {
  for (const std::string meet : {"barrier(CLK_GLOBAL_MEM_FENCE);", "seen += !sub_group_all(1);"}) {
    expect_right("", R"(global atomic_uint* lock = (global atomic_uint*)numbers;
        while (atomic_exchange_explicit(lock, 1, memory_order_acquire)) {}
        uint seen = numbers[1]++;
        atomic_store_explicit(lock, 0, memory_order_release);)" +
                         meet + R"(atomic_add(numbers + 2, seen);
        barrier(CLK_GLOBAL_MEM_FENCE);
        is_right = numbers[2] == 2 + 64 * 65 / 2;)");
  }
}

TEST_F(Miscompilation, AShuffleStaysBeforeALock) {
  expect_right("", R"(uint most = sub_group_reduce_max(id * one);
      while (atomic_cmpxchg(numbers, 0, 1)) {}
      atomic_xchg(numbers, 0);
      is_right = most == (id | (get_max_sub_group_size() - 1));)");
}

TEST_F(Miscompilation, AnAddressThatOneWayIntoALoopLeavesUnsetIsComputedLater) {
  expect_right("", R"(ulong at = get_global_id(0) * one + 64;
      uint turns = 0, inner = 0, seen = 0;
      if (id % 8 == 7 && one > 1) goto middle;
      while (++turns <= id % 8 / 7) {
        for (; inner < one && seen + id < 20; ++inner) numbers[at ^ 27] += 1000;
        numbers[at ^ 27] += 1000;
        middle: seen += numbers[at ^ 27];
      }
      is_right = seen == (id % 8 < 7 ? 0 : (at ^ 27) + (id < 20 ? 2000 : 1000));)");
}

TEST_F(Miscompilation, ALockIsHeldWherePathsFromSeveralBarriersJoin) {
  expect_right("void lock(global uint* word) { while (atomic_cmpxchg(word, 0, 1)) {} }", R"(
      volatile global uint* counts = numbers + 1;
      if (one & 1) barrier(CLK_LOCAL_MEM_FENCE);
      if (one & 2) barrier(CLK_LOCAL_MEM_FENCE);
      if (one & 4) { barrier(CLK_LOCAL_MEM_FENCE); lock(numbers); counts[0]++; } else { lock(numbers); counts[1]++; }
      counts[2]++;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(numbers, 0);
      barrier(CLK_GLOBAL_MEM_FENCE);
      is_right = counts[2] == 3 + 64;)");
}

TEST_F(Miscompilation, LanesEnterALoopAtTwoPlaces) {
  expect_right("", R"(uint round = 0, trail = 0;
      if (id % 4 < 2) goto middle;
      do {
        if (id == 50) numbers[round] <<= 1;
        middle: trail = trail * 31 + 1;
        if (id == 50) numbers[id + one] += numbers[100];
      } while (++round < one + 2);
      is_right = trail == 31 * 32 + 1;)");
}

}  // namespace
}  // namespace claro::test
