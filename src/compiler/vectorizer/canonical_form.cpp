#include "compiler/vectorizer/canonical_form.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

#include "compiler/vectorizer/edge_selects.h"
#include "compiler/vectorizer/equal_incoming.h"

namespace claro::compiler {
namespace {

using namespace llvm;

template <class... Analyses>
void register_analyses(FunctionAnalysisManager& manager) {
  (manager.registerPass([] { return Analyses(); }), ...);
}

void unify_exits(Function& function) {
  BasicBlock* exit = BasicBlock::Create(function.getContext(), "exit", &function);
  Type* type = function.getReturnType();
  PHINode* result = type->isVoidTy() ? nullptr : PHINode::Create(type, 2, "result", exit);
  for (BasicBlock& block : function) {
    if (&block == exit || !succ_empty(&block)) continue;
    const auto* leave = dyn_cast<ReturnInst>(block.getTerminator());
    if (result) result->addIncoming(leave ? leave->getReturnValue() : PoisonValue::get(type), &block);
    block.getTerminator()->eraseFromParent();
    BranchInst::Create(exit, &block);
  }
  ReturnInst::Create(function.getContext(), result, exit);
}

void fold_trivial_branches(Function& function) {
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  removeUnreachableBlocks(function);
}

}  // namespace

void canonicalize_control_flow(Function& function) {
  FunctionAnalysisManager analyses;
  register_analyses<PassInstrumentationAnalysis, AssumptionAnalysis, TargetIRAnalysis, TargetLibraryAnalysis,
                    DominatorTreeAnalysis, LoopAnalysis, CycleAnalysis, LazyValueAnalysis>(analyses);
  const auto run = [&](auto pass) {
    pass.run(function, analyses);
    analyses.clear();
  };
  fold_trivial_branches(function);
  run(LowerSwitchPass());
  fold_trivial_branches(function);
  resolve_edge_selects(function);
  merge_equal_incoming(function);
  unify_exits(function);
  run(FixIrreduciblePass());

  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : SmallVector<Loop*>(loops.begin(), loops.end()))
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
  for (Loop* loop : loops) formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

}  // namespace claro::compiler
