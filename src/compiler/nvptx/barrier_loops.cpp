#include "compiler/nvptx/barrier_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace claro::compiler::nvptx {

using namespace llvm;

void unroll_barrier_loops(Function& function, FunctionAnalysisManager& analyses) {
  constexpr uint64_t kMostInstructions = 1024;
  const auto is_barrier = [](const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::nvvm_barrier_cta_sync_aligned_all;
  };
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified ||
        none_of(loop->blocks(), [&](const BasicBlock* block) { return any_of(*block, is_barrier); }))
      continue;
    uint64_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += block->size();
    if (const unsigned trips = evolution.getSmallConstantTripCount(loop);
        trips > 1 && trips * size <= kMostInstructions)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", trips);
  }
}

}  // namespace claro::compiler::nvptx
