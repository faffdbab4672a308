#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler::nvptx {

/// Each work-item has its own copy of a struct argument, which stays in memory if an array in it is indexed.
/// Guarantees: a copy that is only read is gone, and the loads read the kernel's parameter.
/// Order: before `widen_copies`.
void read_arguments_in_place(llvm::Function& function);

}  // namespace claro::compiler::nvptx
