#pragma once

// Estimates of the cycles that one work-item takes. They only have to rank ways of running the same kernel.

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PassManager.h>

#include "compiler/cpu/plan/processor_model.h"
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
  [[nodiscard]] bool depends_on_data(const llvm::BasicBlock& block) const { return blocks_.at(&block).depends_on_data; }

 private:
  struct Frequency {
    double alone = 1, in_vector = 1;
    bool depends_on_data = false;  ///< whether a work-item gets there
  };
  llvm::DenseMap<const llvm::BasicBlock*, Frequency> blocks_;
};

struct VectorCost {
  double total = 0;
  double rearranging = 0;  ///< the part that goes on gathers, scatters and transposes

  struct Part {
    double each_lane = 0, each_vector = 0;
    double column_waits = 0;
  };
  /// Without the loops inside each. Null stands for what is in no loop.
  llvm::MapVector<const llvm::Loop*, Part> by_loop;
};

/// Of one run through a loop's own blocks.
struct Latencies {
  double recurrence = 0;  ///< what the next run must wait for
  double longest_chain = 0;
};

// For a null loop, these take the function.
Latencies latencies_as_lane(const llvm::Loop* loop, const ShapeAnalysis& shapes, const ProcessorModel& model);
llvm::ArrayRef<Schedule::Step> steps_of(const llvm::Loop* loop, const Schedule& schedule);

/// Whether lanes leave it at times that depend on their data, and not just on their ids.
bool ends_on_data(const llvm::Loop& loop, const ShapeAnalysis& shapes);

VectorCost cost_as_lane(llvm::Function& item, const ShapeAnalysis& shapes, const Frequencies& frequencies);

/// A loop that goes down a column, as in `a[k * n + id]`, waits for a new place in memory at every turn.
void add_column_walks(VectorCost& cost, llvm::Function& item, const ShapeAnalysis& shapes,
                      const Frequencies& frequencies, llvm::FunctionAnalysisManager& analyses);

/// What an access of a private array costs a lane.
double cost_in_memory(llvm::Instruction& access, const ShapeAnalysis& shapes);
/// The same if the elements are in registers, and it has to choose among so many.
double cost_in_registers(const llvm::Instruction& access, size_t choices);

struct ScalarCost {
  double total = 0;
  /// By header, with the loops inside each. Those that LLVM vectorises by itself are left out.
  llvm::DenseMap<const llvm::BasicBlock*, double> by_loop;
};

/// With the kernel's own vector types in registers, and its simple loops vectorised.
ScalarCost cost_as_scalar(llvm::Function& item, const ShapeAnalysis& shapes, const Frequencies& frequencies,
                          llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
