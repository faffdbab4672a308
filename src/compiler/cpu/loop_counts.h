#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// In `for (j = x - r; j <= x + r; j++)` the bounds differ between work-items, but the number of iterations does not.
/// Such loops get a counter of their own, so that they need no masks.
/// Expects and keeps canonical control flow.
void count_loops_uniformly(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
