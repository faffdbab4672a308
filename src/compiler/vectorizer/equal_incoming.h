#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Replaces a phi of indices or addresses that every path computes alike by that computation. Optimised SPIR-V is full
/// of these, and where paths diverge a phi has no certain stride.
void merge_equal_incoming(llvm::Function& function);

}  // namespace claro::compiler
