#include "compiler/vectorizer/rerouting.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace claro::compiler {

using namespace llvm;

Rerouting::Rerouting(Function& function) : function_(function) {
  SmallVector<Instruction*> crossing;
  SmallVector<PHINode*> phis;
  for (Instruction& value : instructions(function)) {
    const auto is_elsewhere = [&](const User* user) {
      return isa<PHINode>(user) || cast<Instruction>(user)->getParent() != value.getParent();
    };
    if (!value.getParent()->isEntryBlock() && any_of(value.users(), is_elsewhere)) crossing.push_back(&value);
    if (auto* phi = dyn_cast<PHINode>(&value)) phis.push_back(phi);
  }
  for (Instruction* value : crossing) variables_.push_back(DemoteRegToStack(*value));
  for (PHINode* phi : phis)
    if (AllocaInst* slot = DemotePHIToStack(phi)) variables_.push_back(slot);
}

Rerouting::~Rerouting() {
  DominatorTree dominators(function_);
  PromoteMemToReg(variables_, dominators);
}

AllocaInst* Rerouting::variable(Type* type) {
  return variables_.emplace_back(IRBuilder<>(&function_.getEntryBlock().front()).CreateAlloca(type));
}

Rerouting::Junction Rerouting::join(ArrayRef<Edge> edges) {
  IRBuilder<> builder(BasicBlock::Create(function_.getContext(), "junction", &function_));
  AllocaInst* wanted = variable(builder.getInt32Ty());
  Junction junction{builder.GetInsertBlock(), builder.CreateLoad(builder.getInt32Ty(), wanted)};
  SwitchInst* onward = builder.CreateSwitch(junction.choice, edges.front().to);
  for (const auto [from, to] : edges) {
    const unsigned index = find(junction.targets, to) - junction.targets.begin();
    if (index == junction.targets.size()) {
      junction.targets.push_back(to);
      if (index > 0) onward->addCase(builder.getInt32(index), to);
    }
    BasicBlock* approach = junction.approaches.emplace_back(BasicBlock::Create(from->getContext(), "", &function_));
    from->getTerminator()->replaceSuccessorWith(to, approach);
    builder.SetInsertPoint(approach);
    builder.CreateStore(builder.getInt32(index), wanted);
    builder.CreateBr(junction.block);
  }
  return junction;
}

}  // namespace claro::compiler
