#pragma once

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

/// Starts each `asm` statement with abi::kPtxSourceLabel and its place. Order: while there is debug information.
void label_inline_ptx(llvm::Module& module);

/// The front end has turned every register class into `r`. Expects: address spaces renumbered.
void restore_register_classes(llvm::Module& module);

}  // namespace claro::compiler::nvptx
