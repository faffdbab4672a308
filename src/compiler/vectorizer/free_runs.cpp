#include "compiler/vectorizer/free_runs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/common/ir.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/rerouting.h"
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

/// A loop that takes no lock may well end by itself, and work-items that move in step must then leave it together.
bool deserves_patience(const Loop& loop) {
  const auto may_lock = [](const Instruction& each) {
    return isa<AtomicCmpXchgInst>(each) || (isa<AtomicRMWInst>(each) && isa<Constant>(each.getOperand(1)));
  };
  const auto exchanges_data = [](const Instruction& each) {
    const auto* update = dyn_cast<AtomicRMWInst>(&each);
    return update && update->getOperation() == AtomicRMWInst::Xchg && !isa<Constant>(update->getValOperand());
  };
  return loop.getHeader()->getParent()->hasFnAttribute(kInStepAttribute) &&
         (!any_in(loop, may_lock) || any_in(loop, exchanges_data));
}

/// Returns the edge by which the loop now goes round only once in many times.
Rerouting::Edge add_patience(Rerouting::Edge back, Run& run, Rerouting& rerouting) {
  constexpr uint32_t kPatience = 256;
  Function& function = *back.to->getParent();
  IRBuilder<> builder(function.getEntryBlock().getTerminator());
  AllocaInst* spins = rerouting.variable(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), spins);
  for (BasicBlock* from : predecessors(back.to))
    if (from != back.from) IRBuilder<>(from->getTerminator()).CreateStore(builder.getInt32(0), spins);
  BasicBlock* count = BasicBlock::Create(function.getContext(), "spin", &function);
  BasicBlock* give_way = BasicBlock::Create(function.getContext(), "give_way", &function);
  back.from->getTerminator()->replaceSuccessorWith(back.to, count);
  builder.SetInsertPoint(count);
  Value* next = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), spins), builder.getInt32(1));
  builder.CreateStore(next, spins);
  builder.CreateCondBr(builder.CreateIsNull(builder.CreateAnd(next, kPatience - 1)), give_way, back.to);
  BranchInst::Create(back.to, give_way);
  run.insert_range(ArrayRef{count, give_way});
  return {give_way, back.to};
}

}  // namespace

void enclose_free_runs(Function& function, FunctionAnalysisManager& analyses, IsCollective is_collective,
                       Spinning spinning) {
  if (!has_ordered_access(function)) return;
  canonicalize_control_flow(function);
  analyses.invalidate(function, PreservedAnalyses::none());
  SmallVector<Rerouting::Edge> back_edges;
  SmallPtrSet<const BasicBlock*, 4> patient_headers;
  for (const Loop* loop :
       waiting_loops(function, analyses, spinning == Spinning::in_place ? Waits::at_all : Waits::for_other_lanes)) {
    if (any_in(*loop, is_collective)) continue;
    back_edges.push_back({loop->getLoopLatch(), loop->getHeader()});
    if (deserves_patience(*loop)) patient_headers.insert(loop->getHeader());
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
    for (Rerouting::Edge& back : inward)
      if (patient_headers.contains(back.to)) back = add_patience(back, run, rerouting);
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
