#include "compiler/vectorizer/widen.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/instructions.h"
#include "compiler/vectorizer/steady.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Position = Schedule::Position;

/// LLVM's mem2reg visits all the blocks that follow each variable, which is quadratic in a long kernel.
void promote(AllocaInst* variable) {
  const auto accesses = to_vector(map_range(variable->users(), [](User* user) { return cast<Instruction>(user); }));
  SSAUpdater updater;
  if (!accesses.empty()) LoadAndStorePromoter(accesses, updater).run(accesses);
  variable->eraseFromParent();
}

/// Follows the schedule. Lanes that are sent along an edge leave their mask and their phi values in variables of the
/// target step, which become SSA values again at the end.
class Widener {
 public:
  Widener(Function& scalar, Function& wide, const ShapeAnalysis& shapes, CallWidener widen_call)
      : wide_(wide),
        widen_call_(widen_call),
        shapes_(shapes),
        schedule_(shapes.schedule()),
        steps_(schedule_.steps()),
        builder_(wide, shapes.width()),
        forms_(shapes, builder_),
        mask_type_(builder_.widen(builder_.getInt1Ty())),
        states_(steps_.size()) {
    Argument* next = wide.arg_begin();
    for (Argument& parameter : scalar.args()) {
      const bool is_varying = parameter.hasAttribute(annotation::kVarying);
      Wide parts;
      for (size_t left = is_varying ? components_of(parameter.getType()).size() : 1; left > 0; --left)
        parts.emplace_back(next++)->setName(parameter.getName());
      is_varying ? forms_.set_wide(&parameter, parts) : forms_.set_base(&parameter, parts.front());
    }
    states_[0].mask = next != wide.arg_end() ? static_cast<Value*>(next) : Constant::getAllOnesValue(mask_type_);
  }

  void run() {
    for (Position at = 0; at < steps_.size(); ++at) declare_step(at);
    for (Position at = 0; at < steps_.size(); ++at) {
      if (!states_[at].start) continue;
      builder_.SetInsertPoint(states_[at].start);
      if (steps_[at].block)
        emit_block(at);
      else
        emit_loop_end(at);
    }
    for_each(variables_, promote);
  }

 private:
  struct StepState {
    BasicBlock* start = nullptr;
    AllocaInst* arrivals = nullptr;  ///< the lanes sent here, for a step that has a mask of its own
    Value* mask = nullptr;
    SmallVector<Position, 2> anchored;
  };
  struct PhiVariables {
    AllocaInst* base = nullptr;
    SmallVector<AllocaInst*, 1> components;
  };

  AllocaInst* variable(Type* type) { return variables_.emplace_back(builder_.variable(type)); }
  Value* read(AllocaInst* slot) { return builder_.CreateLoad(slot->getAllocatedType(), slot); }
  void jump(Position from, ArrayRef<Position> targets) {
    builder_.CreateBr(states_[schedule_.next(from, targets)].start);
  }

  void declare_step(Position at) {
    const Schedule::Step& step = steps_[at];
    if (!step.block && !step.divergent_loop) return;
    states_[at].start = BasicBlock::Create(wide_.getContext(), step.block ? step.block->getName() : "again", &wide_);
    if (!step.block || at == 0) return;
    states_[step.anchor].anchored.push_back(at);
    if (step.lanes_of == at) states_[at].arrivals = variable(mask_type_);
    for (const PHINode& phi : step.block->phis()) {
      PhiVariables& slots = phis_[&phi];
      const Shape shape = forms_.shape(&phi);
      if (shape.has_base()) slots.base = variable(phi.getType());
      if (shape.is_exact()) continue;
      for (Type* type : components_of(phi.getType())) slots.components.push_back(variable(builder_.widen(type)));
    }
  }

  /// No lane has arrived yet. Forgetting the phis' values too keeps them from living round an enclosing loop.
  void reset(Position at) {
    if (states_[at].arrivals) builder_.CreateStore(Constant::getNullValue(mask_type_), states_[at].arrivals);
    const auto forget = [&](AllocaInst* slot) {
      builder_.CreateStore(PoisonValue::get(slot->getAllocatedType()), slot);
    };
    for (const PHINode& phi : steps_[at].block->phis()) {
      const PhiVariables& slots = phis_.at(&phi);
      if (slots.base) forget(slots.base);
      for_each(slots.components, forget);
    }
  }

  /// Testing for idle lanes and branching costs more than a few harmless instructions.
  bool is_worth_skipping(Position at) const {
    constexpr size_t kCheapBlock = 8;
    const BasicBlock& block = *steps_[at].block;
    // On the usual inputs, a path for extreme ones may make subnormal numbers, which are slow.
    if (const BasicBlock* from = block.getSinglePredecessor(); from && is_rare_edge(*from, block)) return true;
    const auto body = make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator());
    // The end of a divergent loop tests for idle lanes anyway.
    const Schedule::Step& step = steps_[at];
    const bool only_counts = step.loop && step.loop->getLoopLatch() == &block && schedule_.is_divergent(step.loop) &&
                             !step.divergent_branch && block.phis().empty();
    return !states_[at].anchored.empty() || (!block.getSingleSuccessor() && !only_counts) ||
           range_size(body) > kCheapBlock || any_of(body, [](const Instruction& instruction) {
             return instruction.mayReadOrWriteMemory() || instruction.isIntDivRem() || is_scalar_call(instruction) ||
                    instruction.getType()->isVectorTy() || !isSafeToSpeculativelyExecute(&instruction);
           });
  }

  void emit_block(Position at) {
    const Schedule::Step& step = steps_[at];
    StepState& state = states_[at];
    if (at > 0) state.mask = state.arrivals ? read(state.arrivals) : states_[step.lanes_of].mask;
    builder_.set_mask(state.mask);
    if (schedule_.may_be_idle(at) && is_worth_skipping(at)) {
      BasicBlock* active = builder_.new_block(step.block->getName() + ".active");
      builder_.CreateCondBr(builder_.any(state.mask), active, states_[schedule_.next(at, {})].start);
      builder_.SetInsertPoint(active);
    }
    for (const PHINode& phi : step.block->phis()) {
      const PhiVariables& slots = phis_.at(&phi);
      if (slots.base) forms_.set_base(&phi, read(slots.base));
      forms_.set_wide(
          &phi, to_vector_of<Value*, 4>(map_range(slots.components, [&](AllocaInst* slot) { return read(slot); })));
    }
    if (schedule_.loops().isLoopHeader(step.block)) reset(at);
    for (const Position later : state.anchored) reset(later);
    for (Instruction& instruction : *step.block) {
      if (!isa<PHINode>(instruction)) builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (callee_in(instruction))
        forms_.set_wide(&instruction, widen_call_(cast<CallInst>(instruction), forms_, builder_));
      else if (Value* same = steady_stand_in(instruction, shapes_))
        forms_.set_base(&instruction, forms_.base(same));
      else if (!isa<PHINode>(instruction) && !instruction.isTerminator())
        widen_instruction(instruction, forms_, builder_);
    }
    emit_terminator(at);
  }

  void emit_terminator(Position at) {
    const Schedule::Step& step = steps_[at];
    auto* branch = dyn_cast<BranchInst>(step.block->getTerminator());
    if (!branch) {
      Value* result = cast<ReturnInst>(step.block->getTerminator())->getReturnValue();
      Wide parts = result ? forms_.wide(result) : Wide();
      result ? builder_.CreateAggregateRet(parts.data(), parts.size()) : builder_.CreateRetVoid();
      return;
    }
    Value* mask = states_[at].mask;
    Schedule::Positions targets;
    for (const BasicBlock* successor : successors(step.block)) targets.push_back(schedule_.position(successor));
    if (step.divergent_branch) {
      Value* condition = forms_.vector(branch->getCondition());
      const auto where = [&](Value* lanes) {
        return builder_.is_masked() ? builder_.CreateLogicalAnd(mask, lanes) : lanes;
      };
      send(at, targets[0], where(condition));
      send(at, targets[1], where(builder_.CreateNot(condition)));
      jump(at, targets);
      return;
    }
    SmallVector<BasicBlock*, 2> edges{builder_.GetInsertBlock()};
    if (branch->isConditional()) {
      edges = {builder_.new_block("edge"), builder_.new_block("edge")};
      builder_.CreateCondBr(forms_.base(branch->getCondition()), edges[0], edges[1]);
    }
    for (const auto [edge, target] : zip_equal(edges, targets)) {
      builder_.SetInsertPoint(edge);
      send(at, target, mask);
      jump(at, target);
    }
  }

  void send(Position from, Position to, Value* lanes) {
    const bool joins = schedule_.joins_others(from, to);
    if (AllocaInst* arrivals = states_[to].arrivals)
      builder_.CreateStore(joins ? builder_.CreateOr(read(arrivals), lanes) : lanes, arrivals);
    for (const PHINode& phi : steps_[to].block->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(steps_[from].block);
      if (isa<UndefValue>(incoming)) {
        // An undefined value may be any value, but unlike poison it is some value.
        if (isa<PoisonValue>(incoming)) continue;
        incoming = Constant::getNullValue(phi.getType());
      }
      const PhiVariables& slots = phis_.at(&phi);
      if (slots.base) builder_.CreateStore(forms_.base(incoming), slots.base);
      if (slots.components.empty()) continue;
      Wide values = forms_.wide(incoming);
      if (slots.base && isa<Constant>(incoming)) values = {builder_.series(incoming, forms_.shape(&phi).stride)};
      // Active lanes that go the other way are not waiting there, so their places are free.
      for (const auto [value, slot] : zip_equal(values, slots.components))
        builder_.CreateStore(joins ? builder_.CreateSelect(states_[from].mask, value, read(slot)) : value, slot);
    }
  }

  void emit_loop_end(Position at) {
    const StepState& header = states_[schedule_.position(steps_[at].loop->getHeader())];
    builder_.CreateCondBr(builder_.any(read(header.arrivals)), header.start, states_[schedule_.next(at, {})].start);
  }

  Function& wide_;
  CallWidener widen_call_;
  const ShapeAnalysis& shapes_;
  const Schedule& schedule_;
  const std::vector<Schedule::Step>& steps_;
  WideBuilder builder_;
  ValueForms forms_;
  Type* mask_type_;
  std::vector<StepState> states_;
  DenseMap<const PHINode*, PhiVariables> phis_;
  SmallVector<AllocaInst*> variables_;
};

}  // namespace

Function* declare_wide(Function& scalar, ActiveLanes lanes) {
  LLVMContext& context = scalar.getContext();
  const auto vectors_for = [&](Type* type) {
    return map_to_vector(components_of(type),
                         [&](Type* each) -> Type* { return FixedVectorType::get(each, width_of(scalar)); });
  };
  SmallVector<Type*> types;
  for (const Argument& parameter : scalar.args()) {
    if (parameter.hasAttribute(annotation::kVarying))
      append_range(types, vectors_for(parameter.getType()));
    else
      types.push_back(parameter.getType());
  }
  if (lanes == ActiveLanes::some) append_range(types, vectors_for(Type::getInt1Ty(context)));
  Type* result = scalar.getReturnType();
  if (!result->isVoidTy()) result = StructType::get(context, vectors_for(result));
  Function* wide =
      Function::Create(FunctionType::get(result, types, false), scalar.getLinkage(),
                       scalar.getName() + (lanes == ActiveLanes::some ? ".masked" : ".wide"), scalar.getParent());
  wide->addFnAttrs(AttrBuilder(context, scalar.getAttributes().getFnAttrs()));
  return wide;
}

void define_wide(Function& wide, Function& scalar, const ShapeAnalysis& shapes, CallWidener widen_call) {
  Widener(scalar, wide, shapes, widen_call).run();
}

}  // namespace claro::compiler
