#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Keeps integer division from trapping. OpenCL lets x / 0 yield any value, and a masked-off lane may hold any
/// divisor, but LLVM treats both as undefined and x86 raises SIGFPE. The guard looks at the divisor alone, so a
/// divisor that all work-items share stays shared.
/// Expects: any IR.  Guarantees: no div or rem sees 0, and no signed one sees -1.
/// Order: before any pass that could reason from the undefined case, and again after widening.
struct SafeDivisionPass : llvm::PassInfoMixin<SafeDivisionPass> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&);
};

}  // namespace claro::compiler
