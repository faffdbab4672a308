#pragma once

#include <string>

#include "differential/ast.h"

namespace claro::differential {

/// OpenCL C source for `program`, with its launch in a comment. What is never used is left out.
std::string print(const Program& program);

}  // namespace claro::differential
