#pragma once

#include <memory>
#include <tuple>

#include "differential/reference/reference.h"

namespace claro::differential {

/// What a device offers beyond OpenCL C 1.2 with doubles.
struct Language {
  int sub_group_size = 0;  // 0 without the sub-group and work-group functions
  bool opencl_2 = false, half = false;

  static auto fields(auto& self) { return std::tie(self.sub_group_size, self.opencl_2, self.half); }
};

struct TestCase {
  std::unique_ptr<Program> program;
  std::vector<ExpectedBuffer> expected;
};

/// A random kernel that the reference has found to have exactly one right result, but for its rounded values.
/// A seed and a language always give the same one.
TestCase generate(uint64_t seed, const Language& language);

}  // namespace claro::differential
