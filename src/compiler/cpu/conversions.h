#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// x86's scalar and vector instructions turn a real number that is out of an integer's range into different bits.
/// Guarantees: a narrow integer is cut from an `int`, and a wide unsigned one saturates, as on GPUs.
void define_conversions(llvm::Function& function);

}  // namespace claro::compiler
