#pragma once

#include "compiler/spirv/instruction.h"

namespace claro::compiler::spirv {

/// What ends the name of a built-in that rounds as the next operand says.
inline const char* rounding_suffix(Operands& operands) {
  constexpr const char* kSuffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  const uint32_t mode = operands.word();
  if (mode >= std::size(kSuffixes)) fail("its rounding mode is unknown");
  return kSuffixes[mode];
}

}  // namespace claro::compiler::spirv
