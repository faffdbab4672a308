#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace claro::compiler {

/// The order in which a vector visits a function's blocks, and where its lanes may wait meanwhile.
///
/// Blocks are sorted so that every edge but a loop's back edge leads forward. At a divergent branch the lanes of both
/// sides are parked at their targets, and the vector always moves on to the first step at which lanes may be parked.
/// Uniform branches stay branches. Divergence analysis and code generation both read this one model, so a value is
/// classed as mixing lanes exactly where the generated code mixes them.
///
/// Expects a function as `canonicalize_control_flow` leaves it.
class Schedule {
 public:
  using Position = unsigned;
  using Positions = llvm::SmallVector<Position, 4>;  ///< sorted

  /// A block or, after a loop's last block, the decision whether any lane goes round again.
  struct Step {
    llvm::BasicBlock* block = nullptr;  ///< null for the end of `loop`
    const llvm::Loop* loop = nullptr;   ///< the innermost
    Position anchor = 0;  ///< the last step, outside any loop that this one is not in, through which all its lanes come

    bool divergent_branch = false;
    bool divergent_loop = false;  ///< on the end of a loop: its lanes may leave at different times
    bool merges = false;          ///< lanes may arrive by several edges, or in several iterations, before it runs
    Position lanes_of = 0;        ///< the first step that always has the same active lanes
    Positions parked;             ///< later steps at which other lanes may be waiting
  };

  explicit Schedule(llvm::Function& function);

  /// Works out the steps' divergence. As more branches are found to be divergent, it may be called again.
  void trace(llvm::function_ref<bool(const llvm::Value* condition)> is_divergent);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  [[nodiscard]] Position position(const llvm::BasicBlock* block) const { return positions_.at(block); }
  [[nodiscard]] const Step& step(const llvm::BasicBlock* block) const { return steps_[position(block)]; }
  [[nodiscard]] Position end_of(const llvm::Loop* loop) const { return position(loop->getLoopLatch()) + 1; }
  [[nodiscard]] bool is_divergent(const llvm::Loop* loop) const { return steps_[end_of(loop)].divergent_loop; }

  /// Whether the step may be reached with no active lane.
  [[nodiscard]] bool may_be_idle(Position at) const;
  /// Whether lanes may already be waiting at `to` when the edge from `from` is taken.
  [[nodiscard]] bool joins_others(Position from, Position to) const;
  /// Whether other lanes of the same iteration of `loop` may be waiting while `at` runs.
  [[nodiscard]] bool splits_iteration(Position at, const llvm::Loop* loop) const;
  /// Where the vector goes from `from` once it has sent lanes to `targets`.
  [[nodiscard]] Position next(Position from, llvm::ArrayRef<Position> targets) const;

 private:
  void sort_blocks(llvm::Function& function, const llvm::DominatorTree& dominators);
  [[nodiscard]] Positions parked_after(Position from, llvm::ArrayRef<Position> targets) const;
  [[nodiscard]] Position find_same_lanes(Position at) const;
  [[nodiscard]] bool receives_whole_anchor(Position at) const;
  bool mark_divergent_exits(Position from, Position to);
  void advance(Position from, llvm::ArrayRef<Position> targets);
  bool sweep();

  llvm::LoopInfo loops_;
  std::vector<Step> steps_;
  llvm::DenseMap<const llvm::BasicBlock*, Position> positions_;
};

/// Whether the program has said that `from` hardly ever goes on to `to`.
bool is_rare_edge(const llvm::BasicBlock& from, const llvm::BasicBlock& to);

}  // namespace claro::compiler
