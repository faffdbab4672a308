#pragma once

// Code for GPUs passes data between the work-items of a warp without a barrier. That is right if the warp is one
// vector, and LLVM leaves the accesses in their order.

#include <llvm/IR/PassManager.h>

#include "abi/cpu_kernel.h"

namespace claro::compiler {

/// Whether the condition of `step` holds: between two barriers, one work-item may access what another writes. It errs
/// towards yes, but takes an index that grows with each of the ids for a work-item's own.
/// Expects: a simplified item function.
bool needs_step(llvm::Function& item, abi::Step step, llvm::FunctionAnalysisManager& analyses);

/// Puts calls of primitive::kInStep around each store that other work-items may see, and where paths meet after an
/// access. Order: before any optimisation.
void pin_shared_accesses(llvm::Module& module);
void unpin_shared_accesses(llvm::Module& module);

}  // namespace claro::compiler
