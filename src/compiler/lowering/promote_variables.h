#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// LLVM's mem2reg, for callers that have no pass manager.
void promote_variables(llvm::Function& function);

}  // namespace claro::compiler
