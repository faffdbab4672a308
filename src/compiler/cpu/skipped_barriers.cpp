#include "compiler/cpu/skipped_barriers.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>

namespace claro::compiler {

using namespace llvm;

std::optional<APInt> find_held_regions(const Schedule& schedule, ArrayRef<BasicBlock*> resumptions) {
  df_iterator_default_set<BasicBlock*> before_barrier, after_skipped;
  for (BasicBlock* resumption : resumptions)
    for ([[maybe_unused]] BasicBlock* block :
         inverse_depth_first_ext(resumption->getSinglePredecessor(), before_barrier)) {
    }
  const auto is_skipped = [&](const BasicBlock* resumption) {
    const Schedule::Position own = schedule.position(resumption);
    return any_of(schedule.step(resumption).parked, [&](Schedule::Position at) {
      const Schedule::Step& step = schedule.steps()[at];
      if (step.block) return before_barrier.contains(step.block);
      // Lanes get to the end of a loop early only by a path that is parked within the iteration.
      return schedule.splits_iteration(own, step.loop);
    });
  };
  for (BasicBlock* resumption : make_filter_range(resumptions, is_skipped))
    for ([[maybe_unused]] BasicBlock* block : depth_first_ext(resumption, after_skipped)) {
    }
  if (after_skipped.empty()) return std::nullopt;
  APInt held(alignTo(resumptions.size() + 1, 64), 0);
  for (const auto [index, resumption] : enumerate(resumptions))
    held.setBitVal(index + 1, !is_skipped(resumption) && after_skipped.contains(resumption));
  return held;
}

}  // namespace claro::compiler
