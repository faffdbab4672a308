#pragma once

#include "abi/cpu_kernel.h"
#include "compiler/cpu/plan/cost.h"

namespace claro::compiler {

/// Tries the lanes along y and z too, since programs often index rows by x. `shapes` and `now` have them along x, which
/// is the kernel's dimension `variant.axis`.
abi::CpuTraversal choose_traversal(llvm::Function& item, const ShapeAnalysis& shapes, const VectorCost& now,
                                   const abi::CpuVariant& variant, llvm::FunctionAnalysisManager& analyses);

void force_tiles(abi::CpuTraversal& traversal, bool has_tiles);

}  // namespace claro::compiler
