#pragma once

#include <string>

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

struct WidthChoice {
  unsigned width;
  std::string reason;  ///< why it is not wider, for remarks
};

/// Several registers' worth of lanes hide latency and share the scalar work, until they no longer fit the registers or
/// divergence leaves most of them idle. Expects canonical control flow.
WidthChoice choose_width(llvm::Function& item, const ShapeAnalysis& shapes, unsigned limit);

}  // namespace claro::compiler
