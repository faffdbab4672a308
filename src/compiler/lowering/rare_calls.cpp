#include "compiler/lowering/rare_calls.h"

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

/// It takes a condition first, and calls `slow` only if that holds.
Function& guarded_form(Function& slow) {
  const std::string name = ("guarded." + slow.getName()).str();
  if (Function* known = slow.getParent()->getFunction(name); known && known->arg_size() == slow.arg_size() + 1)
    return *known;
  LLVMContext& context = slow.getContext();
  SmallVector<Type*> types{Type::getInt1Ty(context)};
  append_range(types, slow.getFunctionType()->params());
  Function& guarded = *Function::Create(FunctionType::get(slow.getReturnType(), types, false),
                                        Function::InternalLinkage, name, slow.getParent());
  guarded.addFnAttr(kGuardedAttribute);
  for (const auto kind : {Attribute::NoInline, Attribute::Speculatable, Attribute::NoUnwind, Attribute::WillReturn})
    guarded.addFnAttr(kind);
  guarded.setDoesNotAccessMemory();

  IRBuilder<> builder(BasicBlock::Create(context, "", &guarded));
  BasicBlock *rare = BasicBlock::Create(context, "", &guarded), *usual = BasicBlock::Create(context, "", &guarded);
  builder.CreateCondBr(guarded.getArg(0), rare, usual, MDBuilder(context).createUnlikelyBranchWeights());
  builder.SetInsertPoint(rare);
  CallInst* call = builder.CreateCall(&slow, SmallVector<Value*>(make_pointer_range(drop_begin(guarded.args()))));
  call->setCallingConv(slow.getCallingConv());
  builder.CreateRet(call);
  builder.SetInsertPoint(usual);
  builder.CreateRet(Constant::getNullValue(slow.getReturnType()));
  return guarded;
}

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
    while (!block.front().isTerminator()) {
      Instruction& instruction = block.front();
      instruction.moveBefore(branch->getIterator());
      Function* slow = slow_callee_of(instruction);
      if (!slow) continue;
      SmallVector<Value*> arguments{is_rare};
      append_range(arguments, cast<CallInst>(instruction).args());
      instruction.replaceAllUsesWith(builder.CreateCall(&guarded_form(*slow), arguments));
      instruction.eraseFromParent();
    }
    BasicBlock *before = branch->getParent(), *join = block.getSingleSuccessor();
    for (PHINode& phi : join->phis())
      phi.setIncomingValueForBlock(before, builder.CreateSelect(is_rare, phi.getIncomingValueForBlock(&block),
                                                                phi.getIncomingValueForBlock(before)));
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
