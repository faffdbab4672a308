#include "compiler/nvptx/short_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/lowering/unroll_hints.h"
#include "compiler/nvptx/address_spaces.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

uint64_t size_of(const Loop& loop) {
  uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

bool has_no_hint(const Loop* loop) { return hasUnrollTransformation(loop) == TM_Unspecified; }

bool stores_to_scratch(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  return store && store->isSimple() &&
         (store->getPointerAddressSpace() == kShared ||
          isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())));
}

/// In all the `trips` of its parent. Empty unless those alone decide it.
std::optional<uint64_t> all_trips_of(const Loop& inner, unsigned trips, ScalarEvolution& evolution) {
  const SCEV* repeats = evolution.getBackedgeTakenCount(&inner);
  if (isa<SCEVCouldNotCompute>(repeats)) return std::nullopt;
  uint64_t sum = 0;
  for (unsigned trip = 0; trip < trips; ++trip) {
    LoopToScevMapT at{{inner.getParentLoop(), evolution.getConstant(repeats->getType(), trip, /*isSigned=*/false)}};
    const auto* known = dyn_cast<SCEVConstant>(SCEVLoopAddRecRewriter::rewrite(repeats, at, evolution));
    if (!known) return std::nullopt;
    sum += (known->getAPInt() + 1).getLimitedValue(UINT32_MAX);  // -1 is a loop that its guard skips
  }
  return sum;
}

bool is_short_triangle(const Loop& outer, ScalarEvolution& evolution) {
  constexpr uint64_t kMostTrips = 32, kMostInstructions = 4096;
  const unsigned trips = evolution.getSmallConstantTripCount(&outer);
  const auto varies = [&](const Loop* inner) { return evolution.getSmallConstantTripCount(inner) == 0; };
  if (trips < 2 || trips > kMostTrips || none_of(outer, varies) || !has_no_hint(&outer) ||
      none_of(outer.blocks(), [](const BasicBlock* block) { return any_of(*block, stores_to_scratch); }))
    return false;
  uint64_t own = size_of(outer), inside = 0;
  for (const Loop* inner : outer) {
    const std::optional<uint64_t> inner_trips = all_trips_of(*inner, trips, evolution);
    if (!inner_trips || !inner->isInnermost() || !has_no_hint(inner)) return false;
    own -= size_of(*inner);
    inside += *inner_trips * size_of(*inner);
  }
  return own * trips + inside <= kMostInstructions;
}

}  // namespace

void unroll_barrier_loops(Function& function, FunctionAnalysisManager& analyses) {
  constexpr uint64_t kMostInstructions = 1024;
  const auto is_barrier = [](const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::nvvm_barrier_cta_sync_aligned_all;
  };
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() || !has_no_hint(loop) ||
        none_of(loop->blocks(), [&](const BasicBlock* block) { return any_of(*block, is_barrier); }))
      continue;
    if (const unsigned trips = evolution.getSmallConstantTripCount(loop);
        trips > 1 && trips * size_of(*loop) <= kMostInstructions)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", trips);
  }
}

void unroll_triangular_nests(Function& function, FunctionAnalysisManager& analyses) {
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop* outer : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (is_short_triangle(*outer, evolution))
      for (Loop* loop : outer->getLoopsInPreorder()) hint_full_unrolling(*loop);
}

}  // namespace claro::compiler::nvptx
