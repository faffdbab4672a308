#pragma once

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

enum class ActiveLanes {
  all,
  some,  ///< a mask with at least one lane set is the last parameter
};

/// Makes a function that runs `scalar` for a vector of work-items at once.
/// Expects: canonical control flow, no barrier, no alloca, and parameters marked as in annotations.h.
/// Guarantees: the same parameters, with varying ones as vectors; idle lanes have no effect and cannot fault.
llvm::Function* widen_function(llvm::Function& scalar, const ShapeAnalysis& shapes, ActiveLanes lanes);

}  // namespace claro::compiler
