#pragma once

#include <llvm/IR/PassManager.h>

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

/// A block that takes turns between more sums than the registers hold spills each of them at every turn. This makes it
/// finish a few at a time, where a simulation of the registers shows that it then moves less to and from the stack.
/// `shapes` stay valid. Order: last before widening, since the work-item's own code fits the registers anyway.
void order_for_registers(llvm::Function& region, const ShapeAnalysis& shapes, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
