#include "compiler/lowering/unroll_hints.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/common/ir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Limits on the unrolled loop's instructions.
constexpr uint64_t kMaxForPrivateArrays = 4096, kMaxForAnyLoop = 320, kMaxOnRequest = 30'000;
constexpr uint64_t kMaxPromotedBytes = 512;

bool any_instruction(const Loop& loop, function_ref<bool(Instruction&)> holds) {
  return any_of(loop.blocks(), [&](BasicBlock* block) { return any_of(*block, holds); });
}

bool walks_private_array(Instruction& instruction, const Loop& loop, ScalarEvolution& evolution) {
  Value* pointer = getLoadStorePointerOperand(&instruction);
  const auto* array = pointer ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
  if (!array || *array->getAllocationSize(array->getDataLayout()) > kMaxPromotedBytes) return false;
  return SCEVExprContains(evolution.getSCEV(pointer), [&](const SCEV* term) {
    if (const auto* unknown = dyn_cast<SCEVUnknown>(term)) return !loop.isLoopInvariant(unknown->getValue());
    return isa<SCEVAddRecExpr>(term) && cast<SCEVAddRecExpr>(term)->getLoop() == &loop;
  });
}

bool is_loaded_in(const Loop& loop, Value* pointer, ScalarEvolution& evolution) {
  return SCEVExprContains(evolution.getSCEV(pointer), [&](const SCEV* term) {
    const auto* unknown = dyn_cast<SCEVUnknown>(term);
    return unknown && isa<LoadInst>(unknown->getValue()) && !loop.isLoopInvariant(unknown->getValue());
  });
}

void mark(Loop& loop, StringRef hint) {
  LLVMContext& context = loop.getHeader()->getContext();
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."},
                                                {MDNode::get(context, MDString::get(context, hint))}));
}

/// Returns the number of instructions that the loop will have.
uint64_t hint(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution) {
  uint64_t size = 0;
  for (Loop* inner : loop) size += hint(*inner, loops, evolution);
  for (const BasicBlock* block : loop.blocks()) size += loops[block] == &loop ? block->size() : 0;
  const uint64_t unrolled = size * evolution.getSmallConstantTripCount(&loop);
  if (hasUnrollTransformation(&loop) & TM_Disable) return size;
  if (hasUnrollTransformation(&loop) != TM_Unspecified) {
    const uint64_t most = size * std::max(1U, evolution.getSmallConstantMaxTripCount(&loop));
    const std::optional<uint32_t> count = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
    const uint64_t requested = !count        ? std::max(size, unrolled)
                               : most > size ? std::min(most, size * *count)
                                             : size * *count;
    if (requested <= kMaxOnRequest) return requested;
    mark(loop, "llvm.loop.unroll.disable");
    return size;
  }
  const auto walks = [&](Instruction& instruction) { return walks_private_array(instruction, loop, evolution); };
  const bool has_barrier = any_instruction(loop, is_barrier);
  const uint64_t limit = any_instruction(loop, walks) ? kMaxForPrivateArrays : has_barrier ? 0 : kMaxForAnyLoop;
  if (unrolled > 0 && unrolled <= limit) {
    hint_full_unrolling(loop);
    return unrolled;
  }
  if (has_barrier) mark(loop, "llvm.loop.unroll.disable");
  return size;
}

}  // namespace

void hint_full_unrolling(Loop& loop) { mark(loop, "llvm.loop.unroll.full"); }

void hint_unrolling(Function& function, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  for (Loop* loop : loops) hint(*loop, loops, analyses.getResult<ScalarEvolutionAnalysis>(function));
}

bool may_unroll_partly(const Loop& loop, ScalarEvolution& evolution) {
  const auto stays_rolled = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return instruction.isVolatile() || isa<AtomicCmpXchgInst>(instruction) || (call && call->isConvergent());
  };
  return loop.isInnermost() && hasUnrollTransformation(&loop) == TM_Unspecified &&
         !any_instruction(loop, stays_rolled) && !isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop));
}

void hint_partial_unrolling(Function& function, FunctionAnalysisManager& analyses) {
  constexpr uint64_t kMaxUnrolled = 224;
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!may_unroll_partly(*loop, evolution)) continue;
    uint64_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += block->size();
    // A loop of unknown length may be short, and then its loads are mostly in its remainder.
    const bool loads = any_instruction(*loop, [](const Instruction& each) { return isa<LoadInst>(each); });
    // But one load that waits for another leaves the memory idle unless there are many.
    const auto is_indirect = [&](Instruction& each) {
      return isa<LoadInst>(each) && is_loaded_in(*loop, each.getOperand(0), evolution);
    };
    const uint64_t most = !loads                                                                                 ? 16
                          : evolution.getSmallConstantTripCount(loop) > 0 || any_instruction(*loop, is_indirect) ? 8
                                                                                                                 : 4;
    const uint64_t count = std::min(most, bit_floor(kMaxUnrolled / size));
    if (count > 1) addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
  }
}

}  // namespace claro::compiler
