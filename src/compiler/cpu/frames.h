#pragma once

// The private memory of recursive functions is on the thread's stack.

#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {

/// Emits, in a recursive callee, the address of `bytes` that belong to this run of it.
llvm::Value* emit_frame(llvm::IRBuilder<>& builder, uint64_t bytes);

/// Puts each frame on the stack, and ends the launch where the stack is used up.
/// Order: after vectorisation, which allows no alloca.
void allocate_frames(llvm::Module& module);

}  // namespace claro::compiler
