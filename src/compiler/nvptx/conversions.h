#pragma once

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

/// Where tuning makes a constant of a real number that is out of an integer's range, LLVM would make poison of its
/// conversion. Guarantees: conversions saturate, as the instructions do, and a narrow integer is cut from an `int`.
void define_conversions(llvm::Function& function);

/// A byte or a short becomes a `float` on a unit with an eighth of the usual rate. Placing it in the fraction of 2^23
/// and subtracting that is as exact. Order: after LLVM's last simplification.
void convert_short_integers(llvm::Function& function);

}  // namespace claro::compiler::nvptx
