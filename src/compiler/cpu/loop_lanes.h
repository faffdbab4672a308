#pragma once

// Where each work-item takes a run of neighbouring positions, work-items as lanes would gather. The iterations of its
// loop are the better lanes, if they leave each other alone as work-items do.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace claro::compiler {

/// The outermost loops whose length is known at their start, which pass nothing but counters from one iteration to the
/// next, and in which no iteration touches memory that another writes.
llvm::SmallVector<llvm::Loop*> independent_loops(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

/// A copy of one iteration of such a loop, as a function whose counters are strided parameters.
class LoopBody {
 public:
  /// Expects canonical control flow.
  LoopBody(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);
  LoopBody(const LoopBody&) = delete;
  ~LoopBody() { function_->eraseFromParent(); }

  [[nodiscard]] llvm::Function& function() const { return *function_; }

  /// Puts in the loop's place one that calls the function's vector forms. Expects of the function what they do.
  /// Runs of at most `longest_scalar` iterations still take the loop itself.
  void replace_loop(unsigned width, unsigned longest_scalar);

 private:
  struct Counter {
    llvm::Value* start;
    int64_t step;
  };

  llvm::SmallVector<llvm::BasicBlock*> blocks_;
  llvm::BasicBlock *before_, *latch_, *after_;
  llvm::Value* repeats_;  ///< the iterations after the first
  llvm::SmallVector<Counter, 2> counters_;
  llvm::SmallVector<llvm::Value*> inputs_;  ///< the parameters that follow the counters
  llvm::Function* function_;
};

/// Order: after LLVM's last optimisation of the work-item's own code.
void inline_loop_bodies(llvm::Function& item);

}  // namespace claro::compiler
