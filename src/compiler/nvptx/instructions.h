#pragma once

// What the GPU has instructions of its own for.

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

/// Calls a `native_` function where the program's options allow its error. Order: before the built-ins are linked.
void use_native_functions(llvm::Module& module);

/// Starts each `asm` statement with abi::kPtxSourceLabel and its place. Order: while there is debug information.
void label_inline_ptx(llvm::Module& module);

/// Supplies the primitives that do not depend on the launch, and gives inline PTX its register classes back.
/// Expects: address spaces renumbered, and nothing inlined.
void lower_primitives(llvm::Module& module);

/// Uses the short forms of `float` division where the program's options allow their error.
/// Guarantees: each operand of an approximate instruction that is not yet a constant is marked as such.
void approximate_divisions(llvm::Function& function);

/// Where tuning makes a constant of a real number that is out of an integer's range, LLVM would make poison of its
/// conversion. Guarantees: conversions saturate, as the instructions do, and a narrow integer is cut from an `int`.
void define_conversions(llvm::Function& function);

/// A byte or a short becomes a `float` on a unit with an eighth of the usual rate. Placing it in the fraction of 2^23
/// and subtracting that is as exact. Order: after LLVM's last simplification.
void convert_short_integers(llvm::Function& function);

/// The assembler would work out an approximate instruction on a constant exactly, and so a tuned kernel's last bits
/// would differ from the general one's. Mixes `zero` into each marked operand that has since become a constant.
void hide_late_constants(llvm::Function& function, llvm::function_ref<llvm::Value*()> zero);

}  // namespace claro::compiler::nvptx
