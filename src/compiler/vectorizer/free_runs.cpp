#include "compiler/vectorizer/free_runs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/common/ir.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/patience.h"
#include "compiler/vectorizer/schedule.h"
#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using IsCollective = function_ref<bool(const Instruction&)>;
using Run = SmallSetVector<BasicBlock*, 16>;

void isolate(Function& function, IsCollective is_collective) {
  for (Instruction* operation : to_vector(make_pointer_range(make_filter_range(instructions(function), is_collective))))
    operation->getParent()->splitBasicBlock(operation)->splitBasicBlock(operation->getNextNode());
  // What comes before a return may release a lock.
  for (BasicBlock& block : function) {
    if (!succ_empty(&block)) continue;
    block.splitBasicBlock(block.getTerminator());
    break;
  }
}

/// A run has steps of the schedule that follow each other, and the later ones to which only it leads. It has all of a
/// loop without a collective operation, or none, so no path leaves it and comes back in the same iteration.
SmallVector<Run> free_runs(const Schedule& schedule, IsCollective is_collective) {
  SmallPtrSet<const Loop*, 8> kept_together;
  for (const Loop* loop : schedule.loops().getLoopsInPreorder())
    if (any_in(*loop, is_collective)) kept_together.insert(loop);
  SmallVector<Run> runs(1);
  DenseMap<const BasicBlock*, size_t> run_of;
  for (const Schedule::Step& step : drop_begin(schedule.steps())) {
    const bool starts_or_ends_loop = step.loop && (!step.block || step.block == step.loop->getHeader());
    if (starts_or_ends_loop ? kept_together.contains(step.loop)
                            : succ_empty(step.block) || any_of(*step.block, is_collective)) {
      runs.emplace_back();
      continue;
    }
    if (!step.block) continue;
    SmallSetVector<size_t, 2> sources;
    for (const BasicBlock* from : predecessors(step.block))
      if (schedule.position(from) < schedule.position(step.block))
        sources.insert(run_of.lookup_or(from, runs.size() - 1));
    runs[run_of[step.block] = sources.size() == 1 ? sources.front() : runs.size() - 1].insert(step.block);
  }
  return runs;
}

}  // namespace

void enclose_free_runs(Function& function, FunctionAnalysisManager& analyses, IsCollective is_collective,
                       Spinning spinning) {
  if (!has_ordered_access(function)) return;
  canonicalize_control_flow(function);
  analyses.invalidate(function, PreservedAnalyses::none());
  SmallVector<Rerouting::Edge> back_edges;
  DenseMap<const BasicBlock*, Patience> patient_headers;
  for (const Loop* loop :
       waiting_loops(function, analyses, spinning == Spinning::in_place ? Waits::at_all : Waits::for_other_lanes)) {
    if (any_in(*loop, is_collective)) continue;
    back_edges.push_back({loop->getLoopLatch(), loop->getHeader()});
    if (function.hasFnAttribute(kInStepAttribute)) patient_headers.try_emplace(loop->getHeader(), *loop);
  }
  if (back_edges.empty()) return;

  isolate(function, is_collective);
  SmallVector<Run> runs = free_runs(Schedule(function), is_collective);
  Rerouting rerouting(function);
  for (Run& run : runs) {
    auto inward = filter_to_vector(back_edges, [&](const Rerouting::Edge& edge) { return run.contains(edge.to); });
    if (inward.empty()) continue;
    // To take turns, the run becomes a loop. A lane that would spin goes to its end, and from its start back to where
    // it was.
    if (spinning == Spinning::in_place) inward.clear();
    for (Rerouting::Edge& back : inward) {
      const auto patience = patient_headers.find(back.to);
      if (patience == patient_headers.end()) continue;
      back = patience->second.add(back, rerouting);
      run.insert_range(ArrayRef{back.from->getSinglePredecessor(), back.from});
    }
    const size_t spins = inward.size();
    SmallVector<Rerouting::Edge> outward;
    for (BasicBlock* block : run) {
      for (BasicBlock* from : SmallSetVector<BasicBlock*, 4>(from_range, predecessors(block)))
        if (!run.contains(from)) inward.push_back({from, block});
      for (BasicBlock* to : successors(block))
        if (!run.contains(to)) outward.push_back({block, to});
    }
    const Rerouting::Junction start = rerouting.join(inward);
    for (BasicBlock* again : ArrayRef(start.approaches).take_front(spins)) outward.push_back({again, start.block});
    if (!outward.empty()) rerouting.join(outward);
  }
}

}  // namespace claro::compiler
