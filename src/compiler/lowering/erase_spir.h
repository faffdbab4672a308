#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Removes what only SPIR knows and other back ends crash on.
/// Expects: SPIR.  Guarantees: every function and call has the C calling convention, and each target("spirv.*")
/// type, such as that of event_t, has become a global pointer. Address spaces stay as they are.
/// Order: after the built-ins are linked, so that calls and definitions change together.
struct EraseSpirPass : llvm::PassInfoMixin<EraseSpirPass> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&);
};

}  // namespace claro::compiler
