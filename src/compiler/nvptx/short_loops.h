#pragma once

// Short loops that a GPU gains more from unrolling than their size suggests. Order: before `hint_unrolling`.

#include <llvm/IR/PassManager.h>

namespace claro::compiler::nvptx {

/// After a barrier the whole group waits for the same index arithmetic, which unrolling folds away. Marks short
/// counted loops that have a barrier for that.
void unroll_barrier_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// In a nest such as `for (i < 16) for (j < i)`, as in a small solver, each step waits for a load of what an earlier
/// one stored. Marks those that store to local or private memory for full unrolling, which keeps it in registers.
void unroll_triangular_nests(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler::nvptx
