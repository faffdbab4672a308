#pragma once

// Estimates of the cycles that one work-item takes. They only have to rank ways of running the same kernel.

#include <llvm/IR/PassManager.h>

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

/// How often each block runs for one work-item. Loops of unknown length count as kUsualIterations.
class Frequencies {
 public:
  static constexpr double kUsualIterations = 32;

  /// Expects canonical control flow.
  Frequencies(llvm::Function& item, const ShapeAnalysis& shapes, llvm::FunctionAnalysisManager& analyses);

  [[nodiscard]] double alone(const llvm::BasicBlock& block) const { return blocks_.at(&block).alone; }
  /// Its vector also runs what only other lanes need.
  [[nodiscard]] double in_vector(const llvm::BasicBlock& block) const { return blocks_.at(&block).in_vector; }

 private:
  struct Frequency {
    double alone = 1, in_vector = 1;
  };
  llvm::DenseMap<const llvm::BasicBlock*, Frequency> blocks_;
};

struct VectorCost {
  double total = 0;
  double rearranging = 0;  ///< the part that goes on gathers, scatters and transposes
};

VectorCost cost_as_lane(llvm::Function& item, const ShapeAnalysis& shapes, const Frequencies& frequencies);

/// With the kernel's own vector types in registers, and its simple loops vectorised.
double cost_as_scalar(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
