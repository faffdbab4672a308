#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Asks early for the global memory that a processor's own prefetcher does not foresee:
/// - a later iteration's, in a loop that strides by the size of the range or has a barrier;
/// - the next group's, in a kernel with barriers, whose loads otherwise come in bursts.
/// Expects canonical control flow.
void add_prefetches(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
