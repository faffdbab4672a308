#pragma once

#include <llvm/IR/PassManager.h>

#include <string>

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

struct WidthChoice {
  unsigned width;
  std::string reason;  ///< why it is not wider, for remarks
};

/// Whether a loop may wait for another work-item through an atomic or volatile access. In a vector, that work-item
/// might be a lane that never gets its turn.
bool may_spin(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

/// Several registers' worth of lanes hide latency and share the scalar work, until they no longer fit the registers or
/// divergence leaves most of them idle. Expects canonical control flow.
WidthChoice choose_width(llvm::Function& item, const ShapeAnalysis& shapes, unsigned limit);

}  // namespace claro::compiler
