#include "rules/build_advice.h"

#include <gmock/gmock.h>

namespace claro::rules {
namespace {

using testing::HasSubstr, testing::Not;

TEST(BuildAdvice, AVersionIsSuggestedOnlyIfItIsMissing) {
  for (const char* log :
       {"a.cl:3:1: error: use of undeclared identifier 'work_group_reduce_add'",
        "a.cl:3:1: warning: implicit declaration of function 'ctz' is invalid in OpenCL",
        "a.cl:1:11: error: program scope variable must reside in constant address space",
        "error: passing '__global int *' to parameter of type 'int *' changes address space of pointer"}) {
    EXPECT_THAT(build_advice(log, "-DA"), HasSubstr("-cl-std=CL3.0")) << log;
    for (const char* options : {"-cl-std=CL2.0", "-cl-std=cl3.0"})
      EXPECT_THAT(build_advice(log, options), Not(HasSubstr("-cl-std"))) << log;
  }
  EXPECT_THAT(build_advice("error: unknown type name 'template'", "-cl-std=CL3.0"), HasSubstr("-cl-std=CLC++"));
}

TEST(BuildAdvice, EachCauseIsNamed) {
  const std::string advice = build_advice(
      "error: passing '__generic int *' to parameter of type '__private int *' changes address space of pointer\n"
      "error: non-kernel function variable cannot be declared in local address space\n",
      "-cl-std=CL3.0");
  EXPECT_THAT(advice, HasSubstr("declared as an array"));
  EXPECT_THAT(advice, HasSubstr("outermost scope"));
}

TEST(BuildAdvice, QuotedSourceIsNoCause) {
  EXPECT_THAT(build_advice("error: use of undeclared identifier 'x'\n  3 | f('ctz', x);\n", ""),
              testing::StartsWith("correct the errors"));
}

}  // namespace
}  // namespace claro::rules
