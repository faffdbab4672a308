#pragma once

// Valid PTX that NVIDIA's assembler (13.0) turns into wrong code, and how Claro keeps clear of it.

#include <llvm/IR/PassManager.h>

#include <string>

namespace claro::compiler::nvptx {

/// It may drop the constant of a packed 16-bit addition, so a function with arithmetic on vectors of short integers
/// does all its arithmetic on scalars. Order: last.
void avoid_packed_integers(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Asked to store the low bits of a register that a floating-point instruction wrote, it converts the number instead.
/// So each store from a wider register gets an integer conversion first.
std::string make_narrowing_explicit(llvm::StringRef ptx);

}  // namespace claro::compiler::nvptx
