#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler::nvptx {

/// Logic, shifts and additions share one unit, which takes an instruction every second cycle. Multiply-adds have
/// another. Where the first is the limit, as in hashes and random numbers, sums become multiply-adds by a 1 that
/// the assembler cannot see, which `load_one` gives. Order: after the last instcombine.
void balance_integer_units(llvm::Function& function, llvm::function_ref<llvm::Value*()> load_one);

}  // namespace claro::compiler::nvptx
