#pragma once

#include "fuzz/parsers.h"

namespace claro::test {

/// It is apart from the others because it brings LLVM along.
const Parser& spirv_parser();

}  // namespace claro::test
