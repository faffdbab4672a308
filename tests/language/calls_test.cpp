// Functions that stay calls.

#include <gmock/gmock.h>

#include "common/build_errors.h"
#include "common/opencl_fixture.h"
#include "support/text.h"

namespace claro::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<cl_uint>;

class Calls : public testing::Test, protected Session {
 protected:
  void SetUp() override {
    if (is_gpu()) GTEST_SKIP() << "the GPU has neither recursion nor vector functions";
  }

  /// Runs the kernel `k`, which must be vector code, and compares each work-item's word with `expected(id)`.
  void expect_words(const std::string& source, const auto& expected, const std::string& options = "") {
    constexpr cl_uint kItems = 203;
    const Program program = build(source, "-cl-std=CL3.0 -claro-remarks " + options);
    EXPECT_THAT(build_log(program), HasSubstr("work-items per vector"));
    const Buffer<cl_uint> out = buffer<cl_uint>(kItems);
    run(kernel(program, "k"), {{kItems}}, out);
    Words words;
    for (cl_uint id = 0; id < kItems; ++id) words.push_back(expected(id));
    EXPECT_EQ(read(out), words);
  }
};

cl_uint tree(int depth, cl_uint x, cl_uint id) {
  return depth == 0 ? x * x + id : tree(depth - 1, x, id) ^ tree(depth - 1, x + depth, id);
}

TEST_F(Calls, ADeepTreeWhoseLeafAsksForItsId) {
  std::string source = "uint f0(uint x) { return x * x + get_global_id(0); }\n";
  for (int n = 1; n <= 15; ++n)
    source += cat("uint f", n, "(uint x) { return f", n - 1, "(x) ^ f", n - 1, "(x + ", n, "); }\n");
  expect_words(source + "kernel void k(global uint* out) { out[get_global_id(0)] = f15(get_global_id(0)); }",
               [](cl_uint id) { return tree(15, id, id); });
}

cl_uint fibonacci(cl_uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

TEST_F(Calls, LanesRecurseToDifferentDepths) {
  expect_words(R"(
    uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    kernel void k(global uint* out) { out[get_global_id(0)] = fibonacci(get_global_id(0) % 17); })",
               [](cl_uint id) { return fibonacci(id % 17); });
}

TEST_F(Calls, EachLevelOfMutualRecursionHasItsOwnArray) {
  expect_words(R"(
    uint odd(uint n, uint* above);
    uint even(uint n, uint* above) {
      uint own[8];
      for (int i = 0; i < 8; i++) own[i] = above[(i + n) % 8] + n;
      return n == 0 ? own[3] : odd(n - 1, own) + own[n % 8];
    }
    uint odd(uint n, uint* above) { return n == 0 ? above[5] : even(n - 1, above) * 3; }
    kernel void k(global uint* out) {
      uint id = get_global_id(0), first[8];
      for (int i = 0; i < 8; i++) first[i] = id * i;
      out[id] = even(id % 11, first);
    })",
               [](cl_uint id) {
                 using Array = std::array<cl_uint, 8>;
                 const auto even = [](const auto& self, cl_uint n, const Array& above) -> cl_uint {
                   Array own;
                   for (cl_uint i = 0; i < 8; ++i) own[i] = above[(i + n) % 8] + n;
                   return n == 0 ? own[3] : (n == 1 ? own[5] : self(self, n - 2, own) * 3) + own[n % 8];
                 };
                 return even(even, id % 11, {0, id, 2 * id, 3 * id, 4 * id, 5 * id, 6 * id, 7 * id});
               });
}

TEST_F(Calls, IdleLanesOfACallStoreNothing) {
  expect_words(
      R"(
    typedef struct { uint a, b[3]; } Pair;
    Pair change(Pair pair, global uint* out) { pair.b[pair.a % 3] += 7; out[get_global_id(0)] += 1000; return pair; }
    kernel void k(global uint* out) {
      uint id = get_global_id(0);
      Pair first = {id, {1, 2, 3}}, second = first;
      if (id % 5 == 2) second = change(first, out);
      out[id] += 10 * first.b[id % 3] + second.b[id % 3];
    })",
      [](cl_uint id) { return 11 * (id % 3 + 1) + (id % 5 == 2 ? 1007 : 0); }, "-claro-keep-calls");
}

TEST_F(Calls, LargeRecursiveFramesLeaveOutLanes) {
  const Buffer<cl_uint> out = buffer<cl_uint>(64);
  run(kernel(R"(
    uint down(uint n, uint at) {
      uint own[100000];
      own[at] = n;
      own[at + n + 1] = 0;
      return n == 0 ? 0 : down(n - 1, at) + own[at];
    }
    kernel void k(global uint* out) { out[get_global_id(0)] = down(8, get_global_id(0)); })",
             "k"),
      {{64}}, out);
  EXPECT_EQ(read(out), Words(64, 36));
}

TEST_F(Calls, RecursionThatReachesABarrierFailsTheBuild) {
  const std::string log = errors_of(*this, R"(
    void down(int n) { barrier(CLK_LOCAL_MEM_FENCE); if (n > 0) down(n - 1); }
    kernel void k(int n) { down(n); })");
  EXPECT_THAT(log, HasSubstr("recursi"));
}

}  // namespace
}  // namespace claro::test
