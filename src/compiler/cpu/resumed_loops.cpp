#include "compiler/cpu/resumed_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace claro::compiler {
namespace {

using namespace llvm;

/// So that blocks can be copied and joined anew without regard to their values.
SmallVector<AllocaInst*> move_values_to_variables(Function& region) {
  SmallVector<AllocaInst*> variables;
  const auto all = [&] { return to_vector(make_pointer_range(instructions(region))); };
  for (Instruction* value : all()) {
    const auto is_elsewhere = [&](const User* user) {
      return isa<PHINode>(user) || cast<Instruction>(user)->getParent() != value->getParent();
    };
    if (!value->getParent()->isEntryBlock() && any_of(value->users(), is_elsewhere))
      variables.push_back(DemoteRegToStack(*value));
  }
  for (Instruction* value : all())
    if (auto* phi = dyn_cast<PHINode>(value)) variables.push_back(DemotePHIToStack(phi));
  erase(variables, nullptr);
  return variables;
}

void continue_in_copy(const ResumedLoop& loop) {
  SmallSetVector<BasicBlock*, 16> body;
  body.insert(loop.header);
  for (size_t next = 0; next < body.size(); ++next)
    for (BasicBlock* successor : successors(body[next]))
      if (!loop.outside.contains(successor)) body.insert(successor);
  const auto before = to_vector(predecessors(loop.header));

  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> cloned;
  for (BasicBlock* block : body)
    copies[block] = cloned.emplace_back(CloneBasicBlock(block, copies, "", block->getParent()));
  remapInstructionsInBlocks(cloned, copies);
  for (BasicBlock* from : before)
    if (!loop.outside.contains(from)) from->getTerminator()->replaceSuccessorWith(loop.header, cloned.front());
}

}  // namespace

void peel_resumed_iterations(Function& region, ArrayRef<ResumedLoop> loops) {
  if (loops.empty()) return;
  const SmallVector<AllocaInst*> variables = move_values_to_variables(region);
  for_each(loops, continue_in_copy);
  EliminateUnreachableBlocks(region);
  DominatorTree dominators(region);
  PromoteMemToReg(variables, dominators);
}

}  // namespace claro::compiler
