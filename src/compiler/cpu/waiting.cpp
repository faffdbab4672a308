#include "compiler/cpu/waiting.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;

class WaitFinder {
 public:
  bool may_wait(Function& function) {
    if (!looks_outside(function)) return false;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    ReversePostOrderTraversal<const Function*> order(&function);
    if (containsIrreducibleCFG<const BasicBlock*>(order, loops)) return true;
    const TargetLibraryInfoImpl known(function.getParent()->getTargetTriple());
    TargetLibraryInfo library(known);
    AssumptionCache assumptions(function);
    ScalarEvolution evolution(function, library, assumptions, dominators, loops);
    for (BasicBlock& block : function) {
      if (none_of(block, [&](const Instruction& instruction) { return looks_outside(instruction); })) continue;
      for (const Loop* loop = loops.getLoopFor(&block); loop; loop = loop->getParentLoop())
        if (isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop)) && !only_retries(*loop, dominators))
          return true;
    }
    return false;
  }

 private:
  bool looks_outside(const Instruction& instruction) {
    if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return fence->getSyncScopeID() == SyncScope::System;
    if (const auto* call = dyn_cast<CallInst>(&instruction))
      return call->getCalledFunction() && looks_outside(*call->getCalledFunction());
    return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty() &&
           !points_into(*instruction.getOperand(0), abi::AddressSpace::local);
  }

  bool looks_outside(const Function& function) {
    if (const auto found = answers_.find(&function); found != answers_.end()) return found->second;
    answers_[&function] = false;
    const bool answer = any_of(instructions(function), [&](const Instruction& each) { return looks_outside(each); });
    return answers_[&function] = answer;
  }

  DenseMap<const Function*, bool> answers_;
};

}  // namespace

bool may_wait_for_groups(Module& module) {
  WaitFinder finder;
  return any_of(module, [&](Function& function) { return finder.may_wait(function); });
}

}  // namespace claro::compiler
