#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Inlining every call can multiply a kernel's size until it takes minutes to compile. Where it would, this marks the
/// functions whose copies cost the most as `noinline`, and returns them. Each can do without the work-item's context.
/// Order: before inlining.
llvm::SmallVector<llvm::Function*> keep_within_size_budget(llvm::Function& kernel);

}  // namespace claro::compiler
