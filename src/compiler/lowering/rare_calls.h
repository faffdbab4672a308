#pragma once

// Built-ins such as `sin` call a slow function for rare arguments. LLVM neither merges nor hoists what follows a
// branch, so `sin(x)` and `cos(x)` would share nothing. While it optimises, the branch is therefore hidden in the call.

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Returns whether there were any.
bool hide_rare_branches(llvm::Function& function);
void restore_rare_branches(llvm::Function& function);

}  // namespace claro::compiler
