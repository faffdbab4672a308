#include "compiler/nvptx/active_lanes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <map>

#include "abi/gpu_kernel.h"
#include "compiler/common/primitive_calls.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/free_runs.h"
#include "compiler/vectorizer/rerouting.h"
#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;
using Position = Schedule::Position;

constexpr std::string_view kActiveLanes = "__claro_active_lanes";

bool waits(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  // Clang takes every function for one that may, but those that ask about the work-item cannot.
  return call && call->isConvergent() &&
         (!is_primitive(call->getCalledOperand()->getName()) || calls_primitive(*call, kActiveLanes));
}

/// A lane that goes there ends without waiting for any other, and nothing waits for a lane that has ended.
bool only_ends(const BasicBlock* block) {
  for (SmallPtrSet<const BasicBlock*, 4> seen; block && seen.insert(block).second;
       block = block->getSingleSuccessor()) {
    if (any_of(*block, waits)) return false;
    if (succ_empty(block)) return true;
  }
  return false;
}

/// Keeps a mask for each step of the schedule that has lanes of its own and that a question depends on.
class Masks {
 public:
  Masks(Function& kernel, const Schedule& schedule)
      : schedule_(schedule), steps_(schedule.steps()), rerouting_(kernel), builder_(kernel.getContext()) {
    for (const auto& [at, step] : enumerate(steps_))
      if (step.block) places_[step.block] = 2 * at + 1;
  }

  Value* read(Position at, Instruction* before) {
    at = steps_[at].lanes_of;
    if (at == 0) return builder_.getInt32(UINT32_MAX);
    if (!variables_.contains(at)) {
      AllocaInst* variable = variables_[at] = rerouting_.variable(builder_.getInt32Ty());
      const Schedule::Step& step = steps_[at];
      const bool is_header = step.loop && step.loop->getHeader() == step.block;
      votes_[is_header ? schedule_.end_of(step.loop) : at] = {at, is_header ? at : step.anchor};
      // Unless a vote says otherwise, all of the anchor's lanes come.
      Instruction* end = steps_[step.anchor].block->getTerminator();
      IRBuilder<>(end).CreateStore(read(step.anchor, end), variable);
    }
    return IRBuilder<>(before).CreateLoad(builder_.getInt32Ty(), variables_[at]);
  }

  /// In the schedule's order, since one vote's junction may lie on the way to the next.
  void hold_votes() {
    for (const auto& [at, vote] : votes_) hold(vote, at);
  }

 private:
  /// The lanes of step `among` say whether they go to step `on`.
  struct Vote {
    Position on, among;
  };

  /// All those lanes pass through a junction just before step `at`.
  void hold(Vote vote, Position at) {
    BasicBlock* target = steps_[vote.on].block;
    SmallVector<Rerouting::Edge> edges;
    for (const auto& [from, place] : places_) {
      if (place <= 2 * vote.among || place >= 2 * at) continue;
      for (BasicBlock* to : SmallSetVector<BasicBlock*, 4>(from_range, successors(from)))
        if (to == target || (places_.lookup(to) > 2 * at && !only_ends(to))) edges.push_back({from, to});
    }
    if (all_of(edges, [&](const Rerouting::Edge& edge) { return edge.to == target; })) return;

    const Rerouting::Junction junction = rerouting_.join(edges);
    places_[junction.block] = 2 * at;
    Value* voters = read(vote.among, junction.block->getTerminator());
    builder_.SetInsertPoint(junction.block->getTerminator());
    Value* goes = builder_.CreateICmpEQ(junction.choice,
                                        builder_.getInt32(find(junction.targets, target) - junction.targets.begin()));
    builder_.CreateStore(builder_.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {voters, goes}),
                         variables_[vote.on]);
  }

  const Schedule& schedule_;
  const std::vector<Schedule::Step>& steps_;
  Rerouting rerouting_;
  IRBuilder<> builder_;
  MapVector<BasicBlock*, unsigned> places_;  ///< odd for the schedule's blocks, and even for the junctions between them
  DenseMap<Position, AllocaInst*> variables_;
  std::map<Position, Vote> votes_;
};

}  // namespace

Value* ask_for_active_lanes(IRBuilder<>& builder) {
  Function* question = declare_opaque(*builder.GetInsertBlock()->getModule(), kActiveLanes, builder.getInt32Ty(), {});
  question->setConvergent();
  return builder.CreateCall(question);
}

void find_active_lanes(Function& kernel, FunctionAnalysisManager& analyses) {
  const auto is_question = [](const Instruction& each) { return calls_primitive(each, kActiveLanes); };
  if (none_of(instructions(kernel), is_question)) return;
  enclose_free_runs(kernel, analyses, waits, Spinning::in_place);
  canonicalize_control_flow(kernel);
  const ShapeAnalysis shapes(kernel, abi::kWarpSize, Scope::warp);
  const auto questions = to_vector(make_pointer_range(make_filter_range(instructions(kernel), is_question)));
  Masks masks(kernel, shapes.schedule());
  for (Instruction* question : questions) {
    question->replaceAllUsesWith(masks.read(shapes.schedule().position(question->getParent()), question));
    question->eraseFromParent();
  }
  masks.hold_votes();
}

}  // namespace claro::compiler::nvptx
