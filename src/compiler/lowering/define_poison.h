#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Clang folds 1 / 0 and (int)1e20f to poison. OpenCL says that they yield some value, but LLVM deletes code that
/// branches on poison or indexes with it.
/// Expects: IR straight from Clang.  Guarantees: such operands are zero instead.
/// Order: before any optimisation.
void define_poison(llvm::Function& function);

}  // namespace claro::compiler
