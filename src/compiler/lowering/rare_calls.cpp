#include "compiler/lowering/rare_calls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kGuardedAttribute = "claro-guarded";

Function* slow_callee_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->getName().starts_with("__slow") && callee->doesNotAccessMemory() ? callee : nullptr;
}

/// How a rare block computes a value.
class RareValue {
 public:
  RareValue(Value* result, BasicBlock& block) : result_(result), block_(block) { describe(result); }

  /// Emits a call that gives the value if `is_rare`, else `usual`. With a select outside the call, LLVM would conclude
  /// that the call's own condition always holds.
  Value* emit_guarded(IRBuilder<>& builder, Value* is_rare, Value* usual) const {
    SmallVector<Value*> arguments{is_rare, usual};
    append_range(arguments, inputs_);
    Function* known = block_.getModule()->getFunction(name_);
    return builder.CreateCall(known ? known : define(arguments), arguments);
  }

 private:
  Instruction* in_block(Value* value) const {
    auto* instruction = dyn_cast<Instruction>(value);
    return instruction && instruction->getParent() == &block_ ? instruction : nullptr;
  }

  void describe(Value* value) {
    raw_string_ostream name(name_);
    name << '.' << *value->getType();
    Instruction* step = in_block(value);
    if (!step) return inputs_.push_back(value);
    const Function* slow = slow_callee_of(*step);
    name << '.' << (slow ? slow->getName() : step->getOpcodeName());
    for (Value* operand : drop_end(step->operands(), slow != nullptr)) describe(operand);
  }

  Value* compute(Value* value, IRBuilder<>& builder, Argument*& next_input) const {
    Instruction* step = in_block(value);
    if (!step) return next_input++;
    Instruction* copy = step->clone();
    copy->setDebugLoc({});
    copy->dropPoisonGeneratingAnnotations();
    for (Use& operand : drop_end(copy->operands(), isa<CallInst>(copy)))
      operand = compute(operand, builder, next_input);
    return builder.Insert(copy);
  }

  [[nodiscard]] Function* define(ArrayRef<Value*> arguments) const {
    LLVMContext& context = block_.getContext();
    auto* type = FunctionType::get(result_->getType(), map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
    Function* guarded = Function::Create(type, Function::InternalLinkage, name_, block_.getModule());
    guarded->addFnAttr(kGuardedAttribute);
    for (const auto kind : {Attribute::NoInline, Attribute::Speculatable, Attribute::NoUnwind, Attribute::WillReturn})
      guarded->addFnAttr(kind);
    guarded->setDoesNotAccessMemory();

    IRBuilder<> builder(BasicBlock::Create(context, "", guarded));
    BasicBlock *rare = BasicBlock::Create(context, "", guarded), *usual = BasicBlock::Create(context, "", guarded);
    builder.CreateCondBr(guarded->getArg(0), rare, usual, MDBuilder(context).createUnlikelyBranchWeights());
    builder.SetInsertPoint(rare);
    Argument* first_input = guarded->arg_begin() + 2;
    builder.CreateRet(compute(result_, builder, first_input));
    builder.SetInsertPoint(usual);
    builder.CreateRet(guarded->getArg(1));
    return guarded;
  }

  Value* result_;
  BasicBlock& block_;
  std::string name_ = "guarded";  ///< the same for the same steps
  SmallVector<Value*> inputs_;
};

/// The branch that leads to `block`, if that only calls slow functions and converts numbers for them.
BranchInst* rare_branch_to(BasicBlock& block) {
  BasicBlock* before = block.getSinglePredecessor();
  auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  const auto work = drop_end(block);
  if (!branch || branch->isUnconditional() || !is_contained(successors(branch), block.getSingleSuccessor()) ||
      none_of(work, slow_callee_of))
    return nullptr;
  const auto may_move = [](const Instruction& each) { return isa<CastInst>(each) || slow_callee_of(each); };
  return all_of(work, may_move) ? branch : nullptr;
}

}  // namespace

bool hide_rare_branches(Function& function) {
  SmallVector<BasicBlock*> rare;
  for (BasicBlock& block : function)
    if (rare_branch_to(block)) rare.push_back(&block);
  for (BasicBlock* each : rare) {
    BasicBlock& block = *each;
    auto* branch = cast<BranchInst>(block.getSinglePredecessor()->getTerminator());
    IRBuilder<> builder(branch);
    Value* is_rare =
        branch->getSuccessor(0) == &block ? branch->getCondition() : builder.CreateNot(branch->getCondition());
    BasicBlock *before = branch->getParent(), *join = block.getSingleSuccessor();
    for (PHINode& phi : join->phis()) {
      const RareValue value(phi.getIncomingValueForBlock(&block), block);
      phi.setIncomingValueForBlock(before, value.emit_guarded(builder, is_rare, phi.getIncomingValueForBlock(before)));
    }
    builder.CreateBr(join);
    branch->eraseFromParent();
    DeleteDeadBlock(&block);
    MergeBlockIntoPredecessor(join);
  }
  return !rare.empty();
}

void restore_rare_branches(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->hasFnAttr(kGuardedAttribute))
      calls.push_back(call);
  for (CallInst* call : calls) {
    InlineFunctionInfo info;
    InlineFunction(*call, info);
  }
}

}  // namespace claro::compiler
