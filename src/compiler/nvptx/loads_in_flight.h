#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler::nvptx {

/// Of an entry: GpuVariant::loads_in_flight, in decimal.
constexpr llvm::StringLiteral kLoadsInFlightAttribute = "claro-loads-in-flight";

/// Asks for loops that walk global memory to be unrolled until they have that many loads. A later `loop-unroll` must
/// see to their remainders.
void unroll_for_loads_in_flight(llvm::Function& entry, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler::nvptx
