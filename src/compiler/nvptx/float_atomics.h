#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler::nvptx {

/// The GPU's atomic sum of floats in global memory takes subnormal numbers for zero. Beside a large operand they make
/// no difference, so only a tiny one gets a compare-and-swap loop. Order: after address spaces are inferred.
void keep_subnormals_in_atomic_sums(llvm::Function& function);

}  // namespace claro::compiler::nvptx
