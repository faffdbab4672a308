#include "compiler/cpu/skipped_barriers.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/CFG.h>

namespace claro::compiler {
namespace {

using namespace llvm;
using Blocks = df_iterator_default_set<BasicBlock*>;

/// Adds what `start` leads to, but not through a block that `reached` has already.
void add_reached(BasicBlock* start, Blocks& reached) {
  for ([[maybe_unused]] BasicBlock* block : depth_first_ext(start, reached)) {
  }
}

/// The work-items that enter a loop in one round count its iterations alike, unless some pass a barrier in it by.
bool keeps_phase(const Loop& loop, const Schedule& schedule, ArrayRef<BasicBlock*> skipped, const Blocks& staggered) {
  return !staggered.contains(loop.getLoopPreheader()) && none_of(skipped, [&](const BasicBlock* resumption) {
    return loop.contains(resumption) && schedule.splits_iteration(schedule.position(resumption), &loop);
  });
}

}  // namespace

std::optional<SkippedBarriers> find_skipped_barriers(const Schedule& schedule, ArrayRef<BasicBlock*> resumptions) {
  Blocks before_barrier;
  for (BasicBlock* resumption : resumptions)
    for ([[maybe_unused]] BasicBlock* block :
         inverse_depth_first_ext(resumption->getSinglePredecessor(), before_barrier)) {
    }
  const auto leads_to_barrier = [&](const BasicBlock* block) { return before_barrier.contains(block); };
  const auto is_skipped = [&](const BasicBlock* resumption) {
    return any_of(schedule.step(resumption).parked, [&](Schedule::Position at) {
      const Schedule::Step& step = schedule.steps()[at];
      if (step.block) return leads_to_barrier(step.block);
      // The end of a loop stands for the lanes that have left it, and for those that go round again early.
      SmallVector<BasicBlock*> exits;
      step.loop->getExitBlocks(exits);
      return any_of(exits, leads_to_barrier) || schedule.splits_iteration(schedule.position(resumption), step.loop);
    });
  };
  const auto skipped = filter_to_vector(resumptions, is_skipped);
  if (skipped.empty()) return std::nullopt;

  Blocks after_skipped, staggered;
  const auto met_by_all = filter_to_vector(resumptions, std::not_fn(is_skipped));
  staggered.insert(met_by_all.begin(), met_by_all.end());
  for (BasicBlock* resumption : skipped) {
    add_reached(resumption, after_skipped);
    add_reached(resumption, staggered);
  }
  for (BasicBlock* resumption : met_by_all) staggered.erase(resumption);

  SkippedBarriers found{APInt(alignTo(resumptions.size() + 1, 64), 0)};
  for (const auto [index, resumption] : enumerate(resumptions))
    found.held.setBitVal(index + 1, !is_skipped(resumption) && after_skipped.contains(resumption));
  for (const BasicBlock* block : staggered) {
    const Loop* loop = schedule.step(block).loop;
    if (!loop || !keeps_phase(*loop, schedule, skipped, staggered)) found.out_of_phase.insert(block);
  }
  // The counter of a loop is in its header, which may lie before all that is staggered.
  for (const Loop* loop : schedule.loops().getLoopsInPreorder())
    if (!keeps_phase(*loop, schedule, skipped, staggered)) found.out_of_phase.insert_range(loop->blocks());
  return found;
}

}  // namespace claro::compiler
