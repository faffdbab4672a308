#include "compiler/cpu/spin_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/common/ir.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/rerouting.h"
#include "compiler/vectorizer/schedule.h"

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_ordered(const Instruction& instruction) { return instruction.isAtomic() || instruction.isVolatile(); }

bool any_in(const Loop& loop, function_ref<bool(const Instruction&)> holds) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, holds); });
}

bool steers_branch(const Instruction& source, const Loop& loop) {
  SmallSetVector<const Instruction*, 16> reached;
  reached.insert(&source);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const User* user : reached[next]->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!loop.contains(instruction)) continue;
      if (instruction->isTerminator()) return true;
      reached.insert(instruction);
    }
  }
  return false;
}

SmallVector<Loop*> spin_loops(Function& function, FunctionAnalysisManager& analyses) {
  if (none_of(instructions(function), is_ordered)) return {};
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  return filter_to_vector(analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder(), [&](const Loop* loop) {
    if (!isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop))) return false;
    // Programs also poll with a plain load and a fence.
    const bool has_fence = any_in(*loop, IsaPred<FenceInst>);
    return any_in(*loop, [&](const Instruction& each) {
      return (is_ordered(each) || (has_fence && isa<LoadInst>(each))) && steers_branch(each, *loop);
    });
  });
}

void isolate_sub_group_operations(Function& function) {
  SmallVector<Instruction*> operations;
  for (Instruction& instruction : instructions(function))
    if (is_sub_group_operation(instruction)) operations.push_back(&instruction);
  for (Instruction* operation : operations)
    operation->getParent()->splitBasicBlock(operation)->splitBasicBlock(operation->getNextNode());
}

/// Runs of steps in which lanes need not keep together. None holds a sub-group operation, or only part of a loop that
/// has none, so no path leaves a run and comes back to it in the same iteration.
SmallVector<SmallSetVector<BasicBlock*, 16>> free_runs(const Schedule& schedule) {
  SmallPtrSet<const Loop*, 8> kept_together;
  for (const Loop* loop : schedule.loops().getLoopsInPreorder())
    if (any_in(*loop, is_sub_group_operation)) kept_together.insert(loop);
  SmallVector<SmallSetVector<BasicBlock*, 16>> runs(1);
  for (const Schedule::Step& step : drop_begin(schedule.steps())) {
    const bool starts_or_ends_loop = step.loop && (!step.block || step.block == step.loop->getHeader());
    if (starts_or_ends_loop ? kept_together.contains(step.loop)
                            : succ_empty(step.block) || any_of(*step.block, is_sub_group_operation))
      runs.emplace_back();
    else if (step.block)
      runs.back().insert(step.block);
  }
  return runs;
}

}  // namespace

bool may_spin(Function& item, FunctionAnalysisManager& analyses) { return !spin_loops(item, analyses).empty(); }

void yield_in_spin_loops(Function& region, FunctionAnalysisManager& analyses) {
  canonicalize_control_flow(region);
  analyses.invalidate(region, PreservedAnalyses::none());
  SmallVector<Rerouting::Edge> back_edges;
  for (const Loop* loop : spin_loops(region, analyses))
    if (!any_in(*loop, is_sub_group_operation)) back_edges.push_back({loop->getLoopLatch(), loop->getHeader()});
  if (back_edges.empty()) return;

  isolate_sub_group_operations(region);
  const auto runs = free_runs(Schedule(region));
  Rerouting rerouting(region);
  for (const auto& run : runs) {
    // The run becomes a loop. A lane that would spin goes to its end, and from its start back to where it was.
    auto inward = filter_to_vector(back_edges, [&](const Rerouting::Edge& edge) { return run.contains(edge.to); });
    const size_t spins = inward.size();
    if (spins == 0) continue;
    SmallVector<Rerouting::Edge> outward;
    for (BasicBlock* block : run) {
      for (BasicBlock* from : SmallSetVector<BasicBlock*, 4>(from_range, predecessors(block)))
        if (!run.contains(from)) inward.push_back({from, block});
      for (BasicBlock* to : successors(block))
        if (!run.contains(to)) outward.push_back({block, to});
    }
    const Rerouting::Junction start = rerouting.join(inward);
    for (BasicBlock* again : ArrayRef(start.approaches).take_front(spins)) outward.push_back({again, start.block});
    rerouting.join(outward);
  }
}

}  // namespace claro::compiler
