#pragma once

#include "abi/cpu_kernel.h"
#include "compiler/cpu/cost.h"

namespace claro::compiler {

/// Tries the lanes along y and z too, since programs often index rows by x. `shapes` has them along x, which is the
/// kernel's dimension `variant.axis`.
abi::CpuTraversal choose_traversal(llvm::Function& item, const ShapeAnalysis& shapes, const abi::CpuVariant& variant,
                                   llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
