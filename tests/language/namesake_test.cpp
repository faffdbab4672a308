// Functions and kernels that have the name of a built-in.

#include <gmock/gmock.h>

#include "common/build_errors.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Namesake : testing::TestWithParam<std::string>, Session {
  /// The value of `expression` after `declarations`, where x is 0.5 and `out` points to 0.
  float value_of(const std::string& declarations, const std::string& expression) {
    const auto out = buffer<cl_float>(1);
    run(kernel("#define OVERLOAD __attribute__((overloadable))\n" + declarations +
                   "\nkernel void k(global float* out, float x) { *out = " + expression + "; }",
               "k", GetParam()),
        {{1}}, out, 0.5f);
    return read(out)[0];
  }

  std::string errors_of(const std::string& source) { return test::errors_of(*this, source, GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(Versions, Namesake, testing::Values("", "-cl-std=CL3.0"));

TEST_P(Namesake, AnOverloadJoinsTheBuiltIns) {
  EXPECT_EQ(value_of("OVERLOAD int max(int a, uint b) { return 100; }", "max(x, 0.0f) + max(1, 2u) + (max)(x, 0.25f)"),
            101);
  EXPECT_EQ(value_of(R"(
    int early(int v) { return min(v, 9); }
    #define DEFINE(name) static inline OVERLOAD int name(int a, int b, int c) { return name(name(a, b), c); }
    DEFINE(min) DEFINE(max)
    constant int bytes = sizeof(max(1L, 2L));)",
                     "min(early(20), 30, 40) + max(1, 2, 3) + bytes + min(x, 1.0f)"),
            20.5);
}

TEST_P(Namesake, ADeclarationHidesNothing) {
  EXPECT_EQ(value_of(R"(
    OVERLOAD float dot(global int* p, int n);
    float fabs(float);
    float inner(float x) {
      int floor(int, int);
      { x += floor(x); }
      return floor(x + 1);
    })",
                     "dot((float2)x, (float2)2) + fabs(-x) + fabs((float2)-x).y + inner(x)"),
            4);
}

TEST_P(Namesake, APlainFunctionReplacesOnlyTheBuiltInWithItsParameters) {
  EXPECT_EQ(value_of(R"(
    typedef struct { int v; } Q;
    int length(Q q);
    int length(Q q) { return q.v; }
    static int min(int a, int b) { return 10; }
    int round(float a) { return a; }
    constant float step = 2;
    float sqrt(float a) { return 100; })",
                     "round(x) * step + length((Q){1}) + length((float2)(x, 0)) + min(1, 2) + min(x, 1.0f) + sqrt(x) + "
                     "sqrt((float2)4).x"),
            114);
}

TEST_P(Namesake, APlainFunctionTakesNumbersOfItsKindAsInC) {
  EXPECT_EQ(value_of(R"(
    uint rotate(uint v, uint n) { return v >> n | v << (32 - n); }
    float step(float at, float by) { return at + by; }
    float cbrt(float a) { return cbrt((double)a) + 100; })",
                     "rotate(4, 1) + step(5.0, 2.0) + cbrt(1.0f)"),
            110);
}

TEST_P(Namesake, ACallWithoutABestMatchMeansThePlainFunction) {
  std::string sum = "clamp(clamp(x, 0, 1), 0, 1) + clamp(x, 0, 1.0) + clamp(7, 0, 1)";
  for (int i = 0; i < 30; ++i) sum += " + clamp(x, 0, 1)";
  EXPECT_EQ(value_of("static float clamp(float a, float low, float high) { return 2; }", sum), 65);
  EXPECT_THAT(errors_of("__attribute__((overloadable)) int max(int a, uint b) { return a; }\n"
                        "kernel void k(global float* p) { *p = max(*p, 0); }"),
              testing::HasSubstr(":2:39: error: call to 'max' is ambiguous"));
}

TEST_P(Namesake, AVariableHidesAllAsInC) {
  EXPECT_EQ(value_of(R"(
    OVERLOAD float step(float a) { return a; }
    float twice(float step) { return (step) + step; })",
                     "twice(x) + step(0.0f, x)"),
            2);
  EXPECT_THAT(errors_of("static int min(int a);\nkernel void k(int min) { min(1, 2); }"),
              testing::HasSubstr("is not a function"));
}

TEST_P(Namesake, AKernelCallsTheBuiltInThatItIsNamedAfter) {
  const Program named = build(R"(
    kernel void fma(global int* p) { *p = fma((float)*p, 2.0f, 3.0f); }
    kernel void atomic_inc(global int* p) { atomic_inc(p); }
    kernel void atomic_dec(volatile global int* p);
    kernel void atomic_dec(volatile global int* p) { atomic_dec(p); }
    kernel void both(global int* p) { fma(p); *p += 10 * atomic_dec(p + 1); })",
                              GetParam());
  const auto out = buffer<cl_int>({1, 2});
  for (const char* name : {"fma", "atomic_inc", "atomic_inc", "atomic_dec", "both"})
    run(kernel(named, name), {{1}}, out);
  EXPECT_EQ(read(out), (std::vector<cl_int>{35, 1}));
}

TEST_P(Namesake, CallsThatTheCompilerAddsReachTheBuiltIn) {
  EXPECT_EQ(value_of("float exp2(float a) { return __builtin_exp2f(a) + 1; }", "rint(exp2(4 * x))"), 5);
}

}  // namespace
}  // namespace claro::test
