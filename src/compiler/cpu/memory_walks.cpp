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
#include "support/arch/cache_line.h"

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

/// What the iteration before left where `load` reads: the value of the loop's only store that may write there, or what
/// another load found if `follows_loads`. Null if there is no such value.
Value* value_before(LoadInst& load, const SCEVAddRecExpr& walk, function_ref<bool()> follows_loads,
                    ScalarEvolution& evolution, AAResults& aliases) {
  const auto* step = dyn_cast<SCEVConstant>(walk.getStepRecurrence(evolution));
  if (!step || step->getAPInt().abs().ult(size_of(load))) return nullptr;
  const auto may_change = [&](const Instruction& each) {
    return each.mayWriteToMemory() &&
           (!is_plain_access(each) ||
            isModSet(aliases.getModRefInfo(&each, MemoryLocation::getBeforeOrAfter(load.getPointerOperand()))));
  };
  const auto goes_by = [&](Instruction& access, const SCEV* other) {
    return isa<LoadInst, StoreInst>(access) && getLoadStoreType(&access) == load.getType() &&
           walk_of(access, *walk.getLoop(), evolution) == other &&
           object_of(getLoadStorePointerOperand(&access)) == object_of(load.getPointerOperand());
  };
  const SCEV* ahead = walk.getPostIncExpr(evolution);
  const auto writes = to_vector(make_pointer_range(make_filter_range(*load.getParent(), may_change)));
  if (writes.size() == 1 && isa<StoreInst>(writes[0]) && goes_by(*writes[0], ahead)) return writes[0]->getOperand(0);

  const auto overwrites_later = [&](Instruction* write) { return goes_by(*write, &walk) && load.comesBefore(write); };
  if (!all_of(writes, overwrites_later)) return nullptr;
  const auto other =
      find_if(*load.getParent(), [&](Instruction& each) { return isa<LoadInst>(each) && goes_by(each, ahead); });
  return other != load.getParent()->end() && follows_loads() ? &*other : nullptr;
}

SmallPtrSet<const Value*, 8> find_gathers(Function& item) {
  const ShapeAnalysis shapes(item, abi::kUsualMaxWidth);
  SmallPtrSet<const Value*, 8> gathers;
  for (Instruction& load : make_filter_range(instructions(item), IsaPred<LoadInst>))
    if (Value* pointer = load.getOperand(0);
        choose_access_method(load, {pointer, shapes.of(pointer)}) == AccessMethod::scattered)
      gathers.insert(&load);
  return gathers;
}

/// LLVM unrolls a loop whose length it knows with an exit in the middle, across which no accesses merge.
void hide_length(const Loop& loop, uint64_t iterations) {
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  end_by_counter(loop, builder.CreateFreeze(builder.getInt64(iterations - 1)));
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

/// LLVM compares all pairs of accesses along a pointer's way, each by all the steps before it. This hides the earlier
/// steps every so often, behind copies of the pointer, which it returns.
SmallVector<Instruction*> cut_long_ways(Function& item) {
  constexpr unsigned kMostSteps = 16;
  DenseMap<const Value*, unsigned> steps;
  SmallVector<Instruction*> copies;
  for (Instruction& address : make_filter_range(instructions(item), IsaPred<GetElementPtrInst>)) {
    const unsigned taken =
        steps.lookup(address.getOperand(0)) + !cast<GetElementPtrInst>(address).hasAllConstantIndices();
    steps[&address] = taken;
    if (taken < kMostSteps) continue;
    Instruction* copy = copies.emplace_back(new FreezeInst(&address, "", std::next(address.getIterator())));
    address.replaceUsesWithIf(copy, [&](const Use& use) { return use.getUser() != copy; });
  }
  return copies;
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
  return step && step->getAPInt().abs() == size_of(access);
}

void carry_stored_values(Function& item, FunctionAnalysisManager& analyses) {
  constexpr size_t kMostInstructions = 200;  // each load takes a pass over the loop
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(item);
  if (loops.empty()) return;
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
  SCEVExpander expander(evolution, "carried");
  std::optional<SmallPtrSet<const Value*, 8>> gathers;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock &body = *loop->getHeader(), &before = *loop->getLoopPreheader();
    if (loop->getNumBlocks() > 1 || body.size() > kMostInstructions || any_of(body, is_barrier)) continue;
    for (Instruction& each : make_early_inc_range(body)) {
      auto* load = dyn_cast<LoadInst>(&each);
      const SCEVAddRecExpr* walk = load ? walk_of(*load, *loop, evolution) : nullptr;
      // Any other load is cheaper than the register that would carry its value.
      const auto would_gather = [&] {
        if (!gathers) gathers = find_gathers(item);
        return gathers->contains(load);
      };
      Value* earlier =
          walk ? value_before(*load, *walk, would_gather, evolution, analyses.getResult<AAManager>(item)) : nullptr;
      if (!earlier || !expander.isSafeToExpandAt(walk->getStart(), before.getTerminator())) continue;
      Value* first = first_address(*load, *walk, expander);
      PHINode* carried = PHINode::Create(load->getType(), 2, "carried", body.begin());
      carried->addIncoming(
          IRBuilder<>(before.getTerminator()).CreateAlignedLoad(load->getType(), first, load->getAlign()), &before);
      carried->addIncoming(earlier, &body);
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
  SmallVector<std::pair<const Loop*, uint64_t>> uneven;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock& body = *loop->getHeader();
    if (loop->getNumBlocks() > 1 || isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop)) ||
        any_of(body, is_barrier) || any_of(body, is_sub_group_operation))
      continue;
    uint64_t count = 1;
    decltype(walks) common;
    for (Instruction& access : body) {
      if (!walks_row(access, *loop, evolution)) continue;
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
    if (const uint64_t length = evolution.getSmallConstantTripCount(loop); length > count && length % count != 0)
      uneven.emplace_back(loop, length);
    append_range(walks, common);  // or each copy would widen its index
  }
  Counters counters;
  for (const auto& [access, walk] : walks) rebase(*access, *walk, expander, counters);
  for (const auto& [loop, length] : uneven) hide_length(*loop, length);
  return !walks.empty();
}

bool walks_own_rows(Function& item, const ShapeAnalysis& shapes, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(item);
  return any_of(instructions(item), [&](Instruction& access) {
    const Loop* loop = loops[access.getParent()];
    Value* pointer = getLoadStorePointerOperand(&access);
    if (!loop || !loop->isInnermost() || !pointer || shapes.of(pointer).is_uniform() ||
        choose_access_method(access, {pointer, shapes.of(pointer)}) < AccessMethod::scattered)
      return false;
    const SCEVConstant* step = step_of(access, *loop, analyses.getResult<ScalarEvolutionAnalysis>(item));
    return step && step->getAPInt().abs().ult(arch::kCacheLineBytes);
  });
}

void merge_accesses(Function& item, FunctionAnalysisManager& analyses) {
  auto copies = to_vector_of<WeakVH>(cut_long_ways(item));
  append_range(copies, guard_merging(item));
  LoadStoreVectorizerPass().run(item, analyses);
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call && is_contained({Intrinsic::masked_load, Intrinsic::masked_store}, call->getIntrinsicID()))
      split_at_gaps(*call);
  }
  for (Value* value : copies) {
    auto* copy = cast_or_null<Instruction>(value);
    if (!copy) continue;
    copy->replaceAllUsesWith(copy->getOperand(0));
    copy->eraseFromParent();
  }
}

}  // namespace claro::compiler
