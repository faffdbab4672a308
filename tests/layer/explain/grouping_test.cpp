#include "layer/explain/grouping.h"

#include <gtest/gtest.h>

namespace claro::layer {
namespace {

TEST(Grouping, IndependentKernelsAreProved) {
  for (const char* source : {"__kernel void k(__global int* v) { int local_sum = v[get_global_id(0)]; }",
                             "// no barrier or local memory\nkernel void k() { /* get_local_id */ }",
                             "#define TWICE(x) (2 * (x))\nkernel void k() { printf(\"barrier \\\" ##\"); }"})
    EXPECT_EQ(find_grouping_obstacle(source, "-D N=4 -DM -I /usr/local -cl-std=CL1.2 -w"), std::nullopt) << source;
}

TEST(Grouping, WhatCouldDependOnGroupsIsRefused) {
  for (const char* source : {"",
                             "get_local_id(0)",
                             "get_group_id(0)",
                             "#warning /*\nbarrier(0); // */",
                             "get_num_groups(0)",
                             "get_enqueued_local_size(0)",
                             "barrier(0)",
                             "local int x;",
                             "__local int x;",
                             "reqd_work_group_size(8,1,1)",
                             "sub_group_reduce_add(x)",
                             "asm(\"\")",
                             "__attribute__((address_space(3)))",
                             "_Z12get_local_idj(0)",
                             "__builtin_amdgcn_workitem_id_x()",
                             "volatile int x;",
                             "# /**/ include \"k.h\"",
                             "#define P(a, b) a##b",
                             "#define P(a, b) a%:%:b",
                             "#define P(a, b) a#\\\n#b",
                             "get_lo\\\ncal_id(0)",
                             "get_lo\\ \r\ncal_id(0)",
                             "get_lo?\?/\ncal_id(0)",
                             "\"/*\"; barrier(0); \"*/\"",
                             "'\"'; barrier(0); '\"'",
                             "// a\rbarrier(0)",
                             "/* *\\\n/ barrier(0); /* */",
                             "#if 0\n'\n#endif\nf();",
                             "b\\u0061rrier"})
    EXPECT_TRUE(find_grouping_obstacle(source, "")) << source;
}

TEST(Grouping, OptionsCannotBringItIn) {
  for (const char* options : {"-DID=get_local_id", "-D ID=get_local_id", "-DA=// -DID=barrier", "-DID=get_\"local\"_id",
                              "-DP(a,b)=a##b", "-include k.h", "@more", "-cl-std=CLC++"})
    EXPECT_TRUE(find_grouping_obstacle("kernel void k() { ID(0); }", options)) << options;
}

}  // namespace
}  // namespace claro::layer
