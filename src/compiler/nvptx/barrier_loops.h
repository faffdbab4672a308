#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler::nvptx {

/// After a barrier the whole group waits for the same index arithmetic, which unrolling folds away. Marks short
/// counted loops that have a barrier for that. Order: before `hint_unrolling`.
void unroll_barrier_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler::nvptx
