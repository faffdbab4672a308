#pragma once

// What the GPU has instructions of its own for.

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

/// Calls a `native_` function where the program's options allow its error. Order: before the built-ins are linked.
void use_native_functions(llvm::Module& module);

/// Supplies the primitives that do not depend on the launch.
/// Expects: address spaces renumbered, and nothing inlined.
void lower_primitives(llvm::Module& module);

/// Uses the short forms of `float` division where the program's options allow their error.
/// Guarantees: each operand of an approximate instruction that is not yet a constant is marked as such.
void approximate_divisions(llvm::Function& function);

/// The assembler would work out an approximate instruction on a constant exactly, and so a tuned kernel's last bits
/// would differ from the general one's. Mixes `zero` into each marked operand that has since become a constant.
void hide_late_constants(llvm::Function& function, llvm::function_ref<llvm::Value*()> zero);

}  // namespace claro::compiler::nvptx
