#pragma once

// Instructions that Clang does not write, or writes only in some forms, with what they should give.

#include <cstdint>
#include <span>

#include "spirv/modules.h"

namespace claro::test {

/// Each case runs as one group of this size, on a buffer of zeros.
constexpr uint32_t kCaseItems = 64;

struct InstructionCase {
  const char* name;
  KernelText text;
  /// For work-item `i`, where sub-groups have `width` of them.
  uint32_t (*expected)(uint32_t i, uint32_t width);
};

std::span<const InstructionCase> instruction_cases();

}  // namespace claro::test
