// What the specification leaves undefined, and programs for GPUs count on.

#include <gmock/gmock.h>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Habits : testing::Test, Session {
  /// `body` sets `is_right`. `zero` and `one` are not known to the compiler.
  void expect_right(const std::string& helpers, const std::string& body, const std::string& options = "") {
    const auto out = buffer<cl_int>(256);
    run(kernel(helpers + "kernel void k(global int* out, global uint* spare, int zero, int one) {" +
                   "int id = get_global_id(0), l = get_local_id(0); bool is_right = false;" + body +
                   "out[id] = is_right; }",
               "k", options),
        {{256}, {64}}, out, buffer<cl_uint>(1024), 0, 1);
    EXPECT_THAT(read(out), testing::Each(1)) << body << ' ' << options;
  }
};

TEST_F(Habits, MemoryMayBeWrittenAsOneTypeAndReadAsAnother) {
  for (const char* options : {"", "-cl-opt-disable", "-cl-strict-aliasing"}) {
    expect_right("typedef struct { uint state, block[17]; } Hash;", R"(Hash h __attribute__((aligned(8)));
        for (int j = 0; j < 17; ++j) h.block[j] = 0;
        ((ulong*)(h.block + 1))[id & 7] = 5UL << 32 | 2;
        uint sum = 0; for (int j = 0; j < 17; ++j) sum += h.block[j];
        is_right = sum == 7;)",
                 options);
    expect_right(
        "", R"(local ulong t[64]; t[l] = 1; ((local uint*)t)[2 * l + one] = 1; is_right = t[l] == (1UL << 32) + 1;)",
        options);
    expect_right("", R"(spare[id] = 0; ((global float*)spare)[id + zero] = 1; is_right = spare[id] == 0x3f800000;)",
                 options);
  }
}

TEST_F(Habits, AVectorOfThreeHasAFourthElement) {
  for (const char* options : {"", "-cl-opt-disable"})
    for (const std::string wide : {"as_float4(v)", "*(float4*)&v", "(float4)(v.lo, v.hi)", "(float4)(v, v.hi.y)"})
      expect_right("", "float3 v = (float3)(id, 1, 0); is_right = dot(" + wide + ", (float4)(1, 1, 1, 0)) == id + 1;",
                   options);
}

TEST_F(Habits, APrivateArrayMayBeAccessedAtAnyWord) {
  if (is_gpu()) GTEST_SKIP() << "a GPU faults on a misaligned access";
  expect_right("", R"(ulong s[4]; uint* words = (uint*)s;
      for (int j = 0; j < 4; ++j) s[(j + id) % 4] = id * 0x100000001UL;
      is_right = *(ulong*)(words + (id & 3)) == id * 0x100000001UL;)");
}

TEST_F(Habits, UnsetVariablesAreZero) {
  for (const char* options : {"", "-cl-opt-disable"}) {
    expect_right("", "int r; float3 v; global int* p; if (r) is_right = false; else is_right = all(v == 0) && !p;",
                 options);
    expect_right("", R"(is_right = true; for (int round = 0; round < 3 * one; ++round) {
          int counts[100]; double sums[9]; char bytes[7]; struct { short a; long b[3]; } s; float sum;
          int j = id * one + round;
          is_right &= ++counts[j % 100] + counts[(j + 99) % 100] == 1 && ++sums[j % 9] + sums[(j + 8) % 9] == 1;
          is_right &= ++bytes[j % 7] + bytes[(j + 6) % 7] == 1 && ++s.b[j % 3] + s.a++ == 1 && ++sum == 1; })",
                 options);
    expect_right("int pick(int x) { if (x > 0) return x; } void set(int x, int* p) { if (x) *p = x; }",
                 "int r; set(zero, &r); switch (one) { int s; case 1: is_right = pick(zero) + r + s == 0; }", options);
  }
}

TEST_F(Habits, DisabledOptimisationNeitherFusesNorReordersNorReasonsFromOverflow) {
  expect_right("", R"(float x = 1 + 0x1p-13f * one, big = 0x1p30f * one; int most = INT_MAX + zero;
      is_right = x * x - (1 + 0x1p-12f) == 0 && (x + big) - big == 0 && most + 1 < most;)",
               "-cl-opt-disable -cl-fast-relaxed-math");
}

TEST_F(Habits, UnoptimisedKernelsHaveTheWholeLanguage) {
  expect_right("int twice(const int* p) { return 2 * *p; }", R"(local int t[64]; t[l] = l; barrier(CLK_LOCAL_MEM_FENCE);
      int4 v = (int4)(l, 1, 2, 3); atomic_inc(spare);
      is_right = twice(t + 63 - l) == 126 - 2 * v.x && work_group_reduce_add(v.z) == 128 && fabs(sin(1e9f * one) - 0.545843f) < 1e-5f;
      if (l & 1) is_right &= sub_group_broadcast_first(l) % 2 == 1;)",
               "-cl-opt-disable -cl-std=CL3.0");
}

TEST_F(Habits, RecursiveFunctionsMayAskAboutTheirWorkItem) {
  for (const char* options : {"-cl-std=CL3.0", "-cl-std=CL3.0 -cl-opt-disable"})
    expect_right(R"(int calls; int odd(int n, int* last);
        int even(int n, int* last) { int own[4] = {n}; *last = get_local_id(0); return n == 0 ? get_global_id(0) : odd(n - 1, own + n % 4) + own[0] * 0; }
        int odd(int n, int* last) { atomic_inc(&calls); return n == 0 ? -1 : 1 + even(n - 1, last); }
        int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); })",
                 "int last; is_right = even(40 * one, &last) == id + 20 && last == l && fib(10 * one + id % 2) == (id "
                 "% 2 ? 89 : 55);",
                 options);
}

}  // namespace
}  // namespace claro::test
