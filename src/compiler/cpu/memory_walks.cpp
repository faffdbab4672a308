#include "compiler/cpu/memory_walks.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Vectorize/LoadStoreVectorizer.h>

#include "abi/cpu_kernel.h"
#include "compiler/common/merge_guard.h"
#include "compiler/cpu/counted_loop.h"
#include "compiler/vectorizer/memory_access.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kRowBytes = 16, kMaxUnrolledInstructions = 256;

uint64_t size_of(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

/// The bytes by which the address moves in each iteration, or null unless that is a constant.
const SCEVConstant* step_of(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  const SCEVAddRecExpr* walk = walk_of(access, loop, evolution);
  return walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
}

Value* first_address(Instruction& access, const SCEVAddRecExpr& walk, SCEVExpander& expander) {
  IRBuilder<> builder(walk.getLoop()->getLoopPreheader()->getTerminator());
  Value* first = expander.expandCodeFor(walk.getStart(), walk.getType(), builder.GetInsertPoint());
  if (first->getType()->isPointerTy()) return first;
  return builder.CreatePtrAdd(object_of(getLoadStorePointerOperand(&access)),
                              builder.CreateSExt(first, builder.getInt64Ty()));
}

/// The store of the iteration before, if it alone may have written what `load` reads.
StoreInst* store_before(LoadInst& load, const SCEVAddRecExpr& walk, ScalarEvolution& evolution, AAResults& aliases) {
  const auto* step = dyn_cast<SCEVConstant>(walk.getStepRecurrence(evolution));
  if (!step || step->getAPInt().abs().ult(size_of(load))) return nullptr;
  const auto may_change = [&](const Instruction& each) {
    return each.mayWriteToMemory() &&
           (!is_plain_access(each) ||
            isModSet(aliases.getModRefInfo(&each, MemoryLocation::getBeforeOrAfter(load.getPointerOperand()))));
  };
  auto* store = dyn_cast_or_null<StoreInst>(find_singleton<Instruction>(
      *load.getParent(), [&](Instruction& each, bool) { return may_change(each) ? &each : nullptr; }));
  const bool fits = store && store->getValueOperand()->getType() == load.getType() &&
                    object_of(store->getPointerOperand()) == object_of(load.getPointerOperand()) &&
                    walk_of(*store, *walk.getLoop(), evolution) == walk.getPostIncExpr(evolution);
  return fits ? store : nullptr;
}

using Counters = DenseMap<std::pair<const Loop*, int64_t>, Value*>;

/// Spells the address as the first iteration's plus a counter, which walks of one step share.
void rebase(Instruction& access, const SCEVAddRecExpr& walk, SCEVExpander& expander, Counters& counters) {
  Use& pointer = access.getOperandUse(isa<StoreInst>(access) ? StoreInst::getPointerOperandIndex() : 0);
  Value* first = first_address(access, walk, expander);
  IRBuilder<> builder(&access);
  const int64_t step = cast<SCEVConstant>(walk.getOperand(1))->getAPInt().getSExtValue();
  Value*& counter = counters[{walk.getLoop(), step}];
  if (!counter) counter = add_counter(*walk.getLoop(), builder.getInt64Ty(), step);
  pointer = builder.CreateInBoundsPtrAdd(first, counter);
}

/// LLVM bridges a gap between accesses with a constant mask, which lanes could only run one by one. This makes an
/// access of each stretch between the gaps.
void split_at_gaps(IntrinsicInst& access) {
  const bool is_store = access.getIntrinsicID() == Intrinsic::masked_store;
  Value *pointer = access.getArgOperand(is_store), *whole = access.getArgOperand(is_store ? 0 : 2);
  const auto* mask = cast<Constant>(access.getArgOperand(is_store + 1));
  const auto* type = cast<FixedVectorType>(whole->getType());
  const auto is_moved = [&](unsigned at) {
    return at < type->getNumElements() && mask->getAggregateElement(at)->isOneValue();
  };
  IRBuilder<> builder(&access);
  for (unsigned first = 0, count = 0; first < type->getNumElements(); first += std::max(count, 1U)) {
    for (count = 0; is_moved(first + count);) ++count;
    if (count == 0) continue;
    const uint64_t offset = first * access.getDataLayout().getTypeStoreSize(type->getElementType());
    Value* start = builder.CreateInBoundsPtrAdd(pointer, builder.getInt64(offset));
    const Align alignment = commonAlignment(access.getParamAlign(is_store).valueOrOne(), offset);
    if (is_store) {
      builder.CreateAlignedStore(count == 1 ? builder.CreateExtractElement(whole, first)
                                            : builder.CreateShuffleVector(whole, createSequentialMask(first, count, 0)),
                                 start, alignment);
      continue;
    }
    Value* part = builder.CreateAlignedLoad(
        count == 1 ? type->getElementType() : FixedVectorType::get(type->getElementType(), count), start, alignment);
    for (unsigned i = 0; i < count; ++i)
      whole = builder.CreateInsertElement(whole, count == 1 ? part : builder.CreateExtractElement(part, i), first + i);
  }
  if (!is_store) access.replaceAllUsesWith(whole);
  access.eraseFromParent();
}

}  // namespace

bool is_plain_access(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile() &&
         !is_private_variable(getLoadStorePointerOperand(&instruction));
}

const SCEV* short_offset_of(Value* pointer, ScalarEvolution& evolution) {
  const SCEV* address = evolution.getSCEV(pointer);
  Value* object = AddressPattern(pointer, Shape::varying()).small_object;
  if (!object || evolution.getPointerBase(address) != evolution.getSCEV(object)) return nullptr;
  return evolution.getTruncateExpr(evolution.removePointerBase(address), Type::getInt32Ty(pointer->getContext()));
}

const SCEVAddRecExpr* walk_of(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  const auto as_walk = [&](const SCEV* expression) {
    const auto* walk = dyn_cast_or_null<SCEVAddRecExpr>(expression);
    return walk && walk->getLoop() == &loop && walk->isAffine() ? walk : nullptr;
  };
  if (!is_plain_access(access)) return nullptr;
  Value* pointer = getLoadStorePointerOperand(&access);
  const SCEVAddRecExpr* walk = as_walk(evolution.getSCEV(pointer));
  return walk ? walk : as_walk(short_offset_of(pointer, evolution));
}

bool walks_row(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  const SCEVConstant* step = step_of(access, loop, evolution);
  return step && step->getAPInt() == size_of(access);
}

void carry_stored_values(Function& item, FunctionAnalysisManager& analyses) {
  constexpr size_t kMostInstructions = 200;  // each load takes a pass over the loop
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(item);
  if (loops.empty()) return;
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
  SCEVExpander expander(evolution, "carried");
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock &body = *loop->getHeader(), &before = *loop->getLoopPreheader();
    if (loop->getNumBlocks() > 1 || body.size() > kMostInstructions || any_of(body, is_barrier)) continue;
    for (Instruction& each : make_early_inc_range(body)) {
      auto* load = dyn_cast<LoadInst>(&each);
      const SCEVAddRecExpr* walk = load ? walk_of(*load, *loop, evolution) : nullptr;
      StoreInst* store = walk ? store_before(*load, *walk, evolution, analyses.getResult<AAManager>(item)) : nullptr;
      if (!store || !expander.isSafeToExpandAt(walk->getStart(), before.getTerminator())) continue;
      Value* first = first_address(*load, *walk, expander);
      PHINode* carried = PHINode::Create(load->getType(), 2, "carried", body.begin());
      carried->addIncoming(
          IRBuilder<>(before.getTerminator()).CreateAlignedLoad(load->getType(), first, load->getAlign()), &before);
      carried->addIncoming(store->getValueOperand(), &body);
      load->replaceAllUsesWith(carried);
      load->eraseFromParent();
    }
  }
}

bool prepare_row_walks(Function& item, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(item);
  if (loops.empty()) return false;
  const ShapeAnalysis shapes(item, abi::kUsualMaxWidth);
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
  SCEVExpander expander(evolution, "row");
  SmallVector<std::pair<Instruction*, const SCEVAddRecExpr*>> walks;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock& body = *loop->getHeader();
    if (loop->getNumBlocks() > 1 || isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop)) ||
        any_of(body, is_barrier) || any_of(body, is_sub_group_operation))
      continue;
    uint64_t count = 1;
    decltype(walks) common;
    for (Instruction& access : body) {
      if (const SCEVConstant* step = step_of(access, *loop, evolution);
          !step || step->getAPInt().abs() != size_of(access))
        continue;
      Value* pointer = getLoadStorePointerOperand(&access);
      const SCEVAddRecExpr* walk = walk_of(access, *loop, evolution);
      const uint64_t fitting = bit_floor(std::min(kRowBytes / size_of(access), kMaxUnrolledInstructions / body.size()));
      if (fitting < 2 || !expander.isSafeToExpandAt(walk->getStart(), loop->getLoopPreheader()->getTerminator()))
        continue;
      if (shapes.of(pointer).is_uniform()) {
        common.emplace_back(&access, walk);
      } else if (choose_access_method(access, {pointer, shapes.of(pointer)}) == AccessMethod::scattered) {
        walks.emplace_back(&access, walk);
        count = std::max(count, fitting);
      }
    }
    if (count == 1) continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
    append_range(walks, common);  // or each copy would widen its index
  }
  Counters counters;
  for (const auto& [access, walk] : walks) rebase(*access, *walk, expander, counters);
  return !walks.empty();
}

bool walks_own_rows(Function& item, const ShapeAnalysis& shapes, FunctionAnalysisManager& analyses) {
  constexpr uint64_t kLineBytes = 64;
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(item);
  return any_of(instructions(item), [&](Instruction& access) {
    const Loop* loop = loops[access.getParent()];
    Value* pointer = getLoadStorePointerOperand(&access);
    if (!loop || !loop->isInnermost() || !pointer || shapes.of(pointer).is_uniform() ||
        choose_access_method(access, {pointer, shapes.of(pointer)}) < AccessMethod::scattered)
      return false;
    const SCEVConstant* step = step_of(access, *loop, analyses.getResult<ScalarEvolutionAnalysis>(item));
    return step && step->getAPInt().abs().ult(kLineBytes);
  });
}

void merge_accesses(Function& item, FunctionAnalysisManager& analyses) {
  const auto additions = to_vector_of<WeakVH>(guard_merging(item));
  LoadStoreVectorizerPass().run(item, analyses);
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call && is_contained({Intrinsic::masked_load, Intrinsic::masked_store}, call->getIntrinsicID()))
      split_at_gaps(*call);
  }
  for (Value* value : additions) {
    auto* addition = cast_or_null<Instruction>(value);
    if (!addition) continue;
    addition->replaceAllUsesWith(addition->getOperand(0));
    addition->eraseFromParent();
  }
}

}  // namespace claro::compiler
