#pragma once

// Results that OpenCL leaves open, and in which x86's scalar code, its vector code and LLVM's constants would differ.

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Guarantees: a real number that is out of range becomes the least `int` or `long`; a narrow integer is cut from an
/// `int`, and a wide unsigned one saturates, as on GPUs. Which of two zeros is the lesser depends on their order alone.
void define_open_results(llvm::Function& function);

/// The signed conversions that are left do by themselves what their guards say. Order: last.
void remove_conversion_guards(llvm::Function& function);

}  // namespace claro::compiler
