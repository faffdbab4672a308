#pragma once

#include <memory>

#include "differential/reference/reference.h"

namespace claro::differential {

struct TestCase {
  std::unique_ptr<Program> program;
  std::vector<ExpectedBuffer> expected;
};

/// A random kernel that the reference has found to have exactly one right result. A seed always gives the same one.
TestCase generate(uint64_t seed);

}  // namespace claro::differential
