#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Without mask registers, the code generator packs a vector of i1 into bytes at the end of a block and unpacks it in
/// the next. This keeps masks as vectors of i32, the form that comparisons give and blends take.
/// Order: last, because InstCombine undoes it.
void widen_masks(llvm::Function& function);

}  // namespace claro::compiler
