#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Keeps the code generator from making a store of some lanes slow, or wrong.
/// Order: after InstCombine, and before widen_masks.
void protect_masked_stores(llvm::Function& function);

}  // namespace claro::compiler
