#pragma once

// Lanes that index a private array each in their own way gather and scatter. If it is small, it is quicker to keep its
// elements in registers, and to compare the index with each place.

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Gives constant offsets to all accesses of the arrays for which that is estimated to pay, so that SROA can promote
/// them. Returns whether there was one. Expects and keeps canonical control flow.
bool choose_among_elements(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
