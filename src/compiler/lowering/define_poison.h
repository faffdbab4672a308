#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Clang folds 1 / 0 and (int)1e20f to poison. OpenCL says that they yield some value, but LLVM deletes code that
/// branches on poison or indexes with it.
/// Expects: IR straight from Clang.  Guarantees: such operands are zero instead.
/// Order: before any optimisation.
struct DefinePoisonPass : llvm::PassInfoMixin<DefinePoisonPass> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&);
};

}  // namespace claro::compiler
