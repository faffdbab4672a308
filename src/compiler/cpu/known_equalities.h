#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Under `if (id == 0)`, the id is 0. What only a group's leader does is then scalar code.
/// Order: before common subexpressions are shared with code outside the branch.
void use_known_equalities(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
