// C++ for OpenCL: each construct runs, or fails the build at its line.

#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include "common/build_errors.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Cxx : testing::TestWithParam<std::string>, Session {
  static std::string source_of(const std::string& declarations, const std::string& body) {
    return declarations + "\nkernel void k(global int* out, int x) {\n" + body + "\n}";
  }

  /// What `body` leaves in `*out` when x is 3.
  int result_of(const std::string& declarations, const std::string& body) {
    const auto out = buffer<cl_int>(1);
    run(kernel(source_of(declarations, body), "k", GetParam() + " -Werror"), {{1}}, out, 3);
    return read(out)[0];
  }

  std::string errors_of(const std::string& declarations, const std::string& body) {
    return test::errors_of(*this, source_of(declarations, body), GetParam());
  }
};
INSTANTIATE_TEST_SUITE_P(Versions, Cxx, testing::Values("-cl-std=CLC++", "-cl-std=CLC++2021"));

TEST_P(Cxx, TheVersionIsTheOneAskedFor) {
  EXPECT_EQ(result_of("", "*out = __OPENCL_CPP_VERSION__;"), GetParam().ends_with("2021") ? 202100 : 100);
  EXPECT_EQ(info<cl_version>(clGetDeviceInfo, device(), CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT),
            CL_MAKE_VERSION(1, 0, 0));
}

TEST_P(Cxx, ASwizzleOfATemporaryFollowsConstantsInAVectorLiteral) {
  const std::string declarations = R"(
    template <class V> V from(int first) { return V(first) + (int4)(0, 1, 2, 3); }
    #define LITERAL(V, first) (int4)((int2)(7), from<V>(first).wy)
    template <class V> V returned(int first) { return LITERAL(V, first); }
    template <class V> V by_default(V given = LITERAL(V, 3)) { return given; }
    template <class V> struct Member { V v = LITERAL(V, 3); };
    namespace inner { struct Made { int4 v; Made(int first) : v(LITERAL(int4, first)) {} }; })";
  for (const std::string body :
       {"int4 v = returned<int4>(x);", "int4 v = by_default<int4>();", "Member<int4> one; int4 v = one.v;",
        "Member<int4> all[2] = {}; int4 v = all[1].v;", "int4 v = inner::Made(x).v;",
        "int4 v = [](auto first) { return LITERAL(int4, first); }(x);"})
    EXPECT_EQ(result_of(declarations, body + "*out = v.x * 1000 + v.y * 100 + v.z * 10 + v.w;"), 7764) << body;
}

TEST_P(Cxx, LogicOnConstantVectorsSetsAllBits) {
  const std::string declarations = R"(
    constexpr int2 kBoth = (int2)(0, 5) && (int2)3, kTwice = kBoth * 2;
    template <class V> constexpr V either(V a) { return a || V(0); }
    template <class V> V fixed(V factor) { const int2 set = (int2)(0, 5) && 3; return set * factor; })";
  EXPECT_EQ(result_of(declarations, "*out = kTwice[x - 2];"), -2);
  EXPECT_EQ(result_of(declarations, "constexpr int2 v = either((int2)(0, 7)); *out = v[x - 2];"), -1);
  EXPECT_EQ(result_of(declarations, "*out = fixed(int2(x)).y;"), -3);
}

TEST_P(Cxx, TemplatesClassesAndLambdas) {
  EXPECT_EQ(result_of(R"(
    namespace shapes {
    template <class T, int N> struct Row {
      T cells[N] = {};
      T& operator[](int j) { return cells[j]; }
      T length() const { T sum = 0; for (T cell : cells) sum += max(cell, T(1)); return sum; }
    };
    }
    struct Counter { int& count; ~Counter() { ++count; } };
    struct Base { int a = 100; };
    struct Derived : Base { Derived(int b) { a += b; } };
    template <class F> int twice(F f) { return f() + f(); })",
                      R"(
    shapes::Row<int, 4> row;
    row[x] = 10;
    int count = 0;
    { Counter counter{count}; }
    *out = row.length() + Derived(x).a + twice([&] { return ++count; });
    atomic_add(static_cast<int*>(out), 1000);)"),
            1121);
}

TEST_P(Cxx, OverloadsJoinTheBuiltIns) {
  EXPECT_EQ(
      result_of(R"(
    struct Pair { float a, b; };
    float dot(Pair p, Pair q) { return dot((float2)(p.a, p.b), (float2)(q.a, q.b)); }
    template <class T> T max(T a, T b, T c) { return max(max(a, b), c); }
    constant int step = 100;
    struct Walker { int step() { return ::step; } };)",
                "*out = dot(Pair{1, 2}, Pair{3, 4}) + max(x, 20, 1) + Walker().step() + sub_group_reduce_add(0);"),
      131);
}

TEST_P(Cxx, ConstructorsAtFileScopeHaveRun) {
  EXPECT_EQ(
      result_of(R"(
    int made;
    struct Scale { int factor; Scale(int f) : factor(f * ++made) {} ~Scale() { made = 0; } };
    Scale first(10);
    const Scale second(first.factor * 5);
    struct Plain { int factor; Plain(int f) : factor(f) {} };
    template <int N> struct Holder { static Plain scale; };
    template <int N> Plain Holder<N>::scale(N);
    struct Squares { int of[8]; constexpr Squares() : of() { for (int j = 0; j < 8; ++j) of[j] = j * j; } };
    const Squares squares;
    int calls() { static int count = 5; return ++count; })",
                "calls(); *out = first.factor + second.factor + Holder<1000>::scale.factor + squares.of[x] + calls();"),
      1126);
}

TEST_P(Cxx, WhatCannotRunFailsTheBuildAtItsLine) {
  const auto at_line_two = [](const char* words) {
    return testing::AllOf(testing::StartsWith("<source>:2:"), testing::HasSubstr(words));
  };
  EXPECT_THAT(errors_of("struct Id { int v; Id() : v(get_global_id(0)) {} };\nId id;", "*out = id.v;"),
              at_line_two("'constexpr'"));
  EXPECT_THAT(errors_of("int first(int v) {\nstatic int seen = v; return seen; }", "*out = first(x);"),
              at_line_two("constant initial value"));
  EXPECT_THAT(errors_of("struct Shape {\nvirtual int area(); };", ""), at_line_two("virtual"));
  EXPECT_THAT(errors_of("int* make() {\nreturn new int; }", "*out = *make();"), at_line_two("new"));
}

}  // namespace
}  // namespace claro::test
