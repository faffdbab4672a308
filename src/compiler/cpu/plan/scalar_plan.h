#pragma once

#include <list>

#include "compiler/cpu/loop_lanes.h"
#include "compiler/cpu/optimizer.h"

namespace claro::compiler {

/// How an item function would best run without lanes of work-items: which of its loops get lanes of their own, and
/// what a work-item then costs.
class ScalarPlan {
 public:
  /// Optimises `item` far enough for its cost to show. A loop of unknown length gets at most `usual_width` lanes.
  ScalarPlan(llvm::Function& item, unsigned usual_width, Optimizer& optimizer);

  [[nodiscard]] double cost() const { return cost_; }

  /// Gives the loops their lanes. Returns the most that any has, or 0.
  unsigned widen_loops();

 private:
  struct Candidate {
    Candidate(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) : body(loop, evolution) {}

    LoopBody body;
    unsigned width = 0;
    bool may_be_short = false;
    double iterations = 0, scalar_cost = 0;
  };

  std::list<Candidate> loops_;
  double cost_ = 0;
};

}  // namespace claro::compiler
