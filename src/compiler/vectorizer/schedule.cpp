#include "compiler/vectorizer/schedule.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/ProfDataUtils.h>

namespace claro::compiler {
namespace {

using namespace llvm;

void insert_sorted(Schedule::Positions& positions, Schedule::Position position) {
  auto* place = lower_bound(positions, position);
  if (place == positions.end() || *place != position) positions.insert(place, position);
}

}  // namespace

Schedule::Schedule(Function& function) {
  const DominatorTree dominators(function);
  loops_.analyze(dominators);
  sort_blocks(function, dominators);
}

// A pre-order walk of the dominator tree in which a loop's exits hang from its preheader. Each loop, and all that a
// block dominates within its loop, is then contiguous; so a jump to a parked step never bypasses a definition it needs.
void Schedule::sort_blocks(Function& function, const DominatorTree& dominators) {
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> children;
  const ReversePostOrderTraversal forward_order(&function);
  for (BasicBlock* block : drop_begin(forward_order)) {
    BasicBlock* anchor = dominators[block]->getIDom()->getBlock();
    for (const Loop* loop = loops_[anchor]; loop && !loop->contains(block); loop = loop->getParentLoop())
      anchor = loop->getLoopPreheader();
    children[anchor].push_back(block);
  }
  SmallVector<std::pair<BasicBlock*, Position>> pending{{&function.getEntryBlock(), 0}};
  while (!pending.empty()) {
    const auto [block, anchor] = pending.pop_back_val();
    const Position at = positions_[block] = steps_.size();
    const Loop* loop = loops_[block];
    steps_.push_back({block, loop, anchor});
    if (loop && loop->getLoopLatch() == block) steps_.push_back({nullptr, loop, at});
    for (BasicBlock* child : reverse(children[block])) pending.emplace_back(child, at);
  }
}

void Schedule::trace(function_ref<bool(const Value*)> is_divergent) {
  for (Step& step : steps_) {
    const auto* branch = step.block ? dyn_cast<BranchInst>(step.block->getTerminator()) : nullptr;
    step.divergent_branch = branch && branch->isConditional() && is_divergent(branch->getCondition());
  }
  while (sweep()) {
  }
}

/// Returns whether it found another divergent loop, which changes the steps already swept.
bool Schedule::sweep() {
  for (Step& step : steps_) step.parked.clear();
  bool changed = false;
  for (Position at = 0; at < steps_.size(); ++at) {
    Step& step = steps_[at];
    if (!step.block) {
      if (step.divergent_loop) advance(at, {});
      continue;
    }
    if (loops_.isLoopHeader(step.block) && is_divergent(step.loop)) insert_sorted(step.parked, end_of(step.loop));
    step.lanes_of = find_same_lanes(at);
    if (may_be_idle(at)) advance(at, {});

    Positions targets;
    for (const BasicBlock* successor : successors(step.block)) {
      const Position to = position(successor);
      changed |= mark_divergent_exits(at, to);
      steps_[to].merges |= joins_others(at, to);
      targets.push_back(to);
      if (!step.divergent_branch) advance(at, to);
    }
    if (step.divergent_branch) advance(at, targets);
  }
  return changed;
}

bool Schedule::mark_divergent_exits(Position from, Position to) {
  bool changed = false;
  const Step& step = steps_[from];
  for (const Loop* loop = step.loop; loop && to > end_of(loop); loop = loop->getParentLoop()) {
    if (is_divergent(loop) || !(step.divergent_branch || splits_iteration(from, loop))) continue;
    changed = steps_[end_of(loop)].divergent_loop = true;
  }
  return changed;
}

Schedule::Positions Schedule::parked_after(Position from, ArrayRef<Position> targets) const {
  Positions parked = steps_[from].parked;
  for (const Position to : targets) {
    // Lanes that go round a divergent loop wait at its end, which is parked throughout the loop.
    if (to > from || !is_divergent(steps_[from].loop)) insert_sorted(parked, to);
  }
  return parked;
}

void Schedule::advance(Position from, ArrayRef<Position> targets) {
  const Positions parked = parked_after(from, targets);
  if (parked.empty() || parked.front() <= from) return;
  for (const Position later : drop_begin(parked)) insert_sorted(steps_[parked.front()].parked, later);
}

Schedule::Position Schedule::next(Position from, ArrayRef<Position> targets) const {
  return parked_after(from, targets).front();
}

bool Schedule::may_be_idle(Position at) const {
  return at > 0 && steps_[at].lanes_of == at && !loops_.isLoopHeader(steps_[at].block);
}

bool Schedule::joins_others(Position from, Position to) const {
  for (const Loop* loop = steps_[from].loop; loop && to > end_of(loop); loop = loop->getParentLoop())
    if (is_divergent(loop)) return true;
  return is_contained(steps_[from].parked, to);
}

bool Schedule::splits_iteration(Position at, const Loop* loop) const {
  const Positions& parked = steps_[at].parked;
  return !parked.empty() && parked.front() < end_of(loop);
}

Schedule::Position Schedule::find_same_lanes(Position at) const {
  const Step& step = steps_[at];
  if (step.parked.empty()) return 0;
  if (loops_.isLoopHeader(step.block)) return is_divergent(step.loop) ? at : steps_[step.anchor].lanes_of;
  if (step.loop && step.parked.front() > end_of(step.loop)) return this->step(step.loop->getHeader()).lanes_of;
  return receives_whole_anchor(at) ? steps_[step.anchor].lanes_of : at;
}

/// True if lanes can only pass this step by when all of its anchor's do, and take the vector with them.
bool Schedule::receives_whole_anchor(Position at) const {
  const Position anchor = steps_[at].anchor;
  for (Position from = anchor; from < at; ++from) {
    const Step& step = steps_[from];
    if (!step.block) continue;
    const bool moves_as_one = !step.divergent_branch && step.lanes_of == steps_[anchor].lanes_of &&
                              (step.parked.empty() || step.parked.front() > at);
    const auto passes_by = [&](const BasicBlock* successor) { return position(successor) > at; };
    if (!moves_as_one && any_of(successors(step.block), passes_by)) return false;
  }
  return true;
}

bool is_rare_edge(const BasicBlock& from, const BasicBlock& to) {
  uint64_t first = 0, second = 0;
  if (!extractBranchWeights(*from.getTerminator(), first, second)) return false;
  if (from.getTerminator()->getSuccessor(0) != &to) std::swap(first, second);
  return is_contained(successors(&from), &to) && first * 100 < second;
}

}  // namespace claro::compiler
