#pragma once

// A launch gives the same bits whichever variant of its kernel runs it. So all that the program leaves open about
// rounding is decided once, before the code learns anything of its launches.

#include <llvm/IR/Function.h>

#include <cstdint>

namespace claro::compiler {

/// The types for which a fused multiply-add is one instruction.
enum class FusedTypes : uint8_t { none, float_and_double, all };

/// Programs that promise finite numbers overflow all the same, and GPUs then give the usual infinities and NaNs.
/// Guarantees: none of them is poison. Order: before any optimisation.
void allow_infinities(llvm::Function& function);

/// Whether it has fast-math flags, which LLVM's simplifications can use only before `forbid_reordering`.
bool has_relaxed_arithmetic(const llvm::Function& function);

/// Where the program allows it, fuses multiplications with additions, and multiplies by a reciprocal that serves
/// several divisions. Guarantees: no llvm.fmuladd.
void choose_arithmetic(llvm::Function& function, FusedTypes fused);

/// Guarantees: no fast-math flag.
void forbid_reordering(llvm::Function& function);

}  // namespace claro::compiler
