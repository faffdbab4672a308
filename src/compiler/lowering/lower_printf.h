#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Replaces each call of printf with code that appends a record to the launch's buffer (abi/printf_buffer.h). The
/// record holds copies of its strings, so the host needs neither a string table nor access to device memory.
/// Expects: SPIR.  Guarantees: nothing calls printf; the new code yields 0, or -1 if the buffer is full.
/// Order: any time before a back end runs.
struct LowerPrintfPass : llvm::PassInfoMixin<LowerPrintfPass> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&);
};

}  // namespace claro::compiler
