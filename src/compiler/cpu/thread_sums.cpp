#include "compiler/cpu/thread_sums.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/common/ir.h"
#include "compiler/cpu/roles.h"
#include "compiler/cpu/waiting.h"
#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Additions = SmallVector<AtomicRMWInst*>;

bool is_ignored_addition(const AtomicRMWInst& atomic) {
  return atomic.use_empty() && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, atomic.getOperation()) &&
         (atomic.getType()->isIntegerTy(32) || atomic.getType()->isIntegerTy(64));
}

/// Empty if anything else is done with the buffer.
Additions additions_to(Argument& buffer) {
  Additions additions;
  SmallSetVector<Value*, 16> pointers;
  pointers.insert(&buffer);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (User* user : pointers[next]->users()) {
      auto* atomic = dyn_cast<AtomicRMWInst>(user);
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
        pointers.insert(user);
      else if (atomic && is_ignored_addition(*atomic) && object_of(atomic->getPointerOperand()) == &buffer)
        additions.push_back(atomic);
      else if (!isa<ICmpInst>(user))
        return {};
    }
  }
  return all_equal(map_range(additions, std::mem_fn(&Value::getType))) ? additions : Additions();
}

/// A pointer of unknown origin may be into any buffer.
bool makes_up_pointer(const Instruction& instruction) {
  return isa<LoadInst, IntToPtrInst, AtomicRMWInst, ExtractValueInst, ExtractElementInst>(instruction) &&
         instruction.getType()->isPointerTy();
}

/// A fence or an atomic that other threads may notice.
bool is_shared_atomic(const Instruction& instruction) {
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return fence->getSyncScopeID() == SyncScope::System;
  return instruction.isAtomic() &&
         !points_into(*instruction.getOperand(isa<StoreInst>(instruction)), abi::AddressSpace::local);
}

SmallVector<const Instruction*> shared_atomics(const Module& module) {
  SmallVector<const Instruction*> atomics;
  for (const Function& function : module)
    append_range(atomics, make_pointer_range(make_filter_range(instructions(function), is_shared_atomic)));
  return atomics;
}

/// Whether it may tell somebody, such as a launch in another queue, that what came before it is done.
bool may_publish(const Instruction* atomic) {
  const auto* update = dyn_cast<AtomicRMWInst>(atomic);
  return update ? update->getOrdering() != AtomicOrdering::Monotonic : !isa<LoadInst>(atomic);
}

/// Sums are handed over late and by address, whatever the order of the additions. An addition that asks for order
/// loses none if it is the only atomic that a work-item ever runs.
bool needs_order(const Function& item) {
  const SmallVector<const Instruction*> atomics = shared_atomics(*item.getParent());
  if (atomics.size() == 1 && atomics[0]->getFunction() == &item &&
      !isPotentiallyReachable(atomics[0]->getNextNode(), atomics[0]))
    return false;
  return any_of(atomics, may_publish);
}

void redirect(AtomicRMWInst& atomic, Argument& buffer, unsigned number) {
  Function& item = *buffer.getParent();
  IRBuilder<> builder(&atomic);
  const auto address_of = [&](Value* pointer) { return builder.CreatePtrToInt(pointer, builder.getInt64Ty()); };
  Value* start = builder.CreateAddrSpaceCast(&buffer, atomic.getPointerOperand()->getType());
  Value* offset = builder.CreateTrunc(builder.CreateSub(address_of(atomic.getPointerOperand()), address_of(start)),
                                      builder.getInt32Ty());
  Value* bytes = parameter_for(item, {Role::Kind::sum_bytes});
  const uint64_t size = atomic.getType()->getIntegerBitWidth() / 8;
  Value* has_sum = builder.CreateAnd(builder.CreateICmpULT(offset, bytes),
                                     builder.CreateIsNull(builder.CreateAnd(offset, size - 1)));
  Instruction *own = nullptr, *shared = nullptr;
  SplitBlockAndInsertIfThenElse(has_sum, &atomic, &own, &shared,
                                MDBuilder(item.getContext()).createLikelyBranchWeights());
  atomic.moveBefore(shared->getIterator());

  // It stays an atomic until it is widened, since lanes may collide there.
  builder.SetInsertPoint(own);
  Value* place = builder.CreateAdd(offset, builder.CreateMul(bytes, builder.getInt32(number)));
  Value* sum =
      builder.CreatePtrAdd(parameter_for(item, {Role::Kind::sums}), builder.CreateSExt(place, builder.getInt64Ty()));
  builder.CreateAtomicRMW(atomic.getOperation(), sum, atomic.getValOperand(), Align(size), AtomicOrdering::Monotonic);
}

}  // namespace

std::vector<abi::CpuSums> keep_sums_per_thread(Function& item) {
  if (none_of(instructions(item), IsaPred<AtomicRMWInst>)) return {};
  const auto may_see_sums = [](const Function& function) { return any_of(instructions(function), makes_up_pointer); };
  if (any_of(*item.getParent(), may_see_sums) || needs_order(item) || may_wait_for_groups(*item.getParent())) return {};

  std::vector<abi::CpuSums> sums;
  for (Argument& buffer : item.args()) {
    if (Role::of(buffer).kind != Role::Kind::argument || !points_into(buffer, abi::AddressSpace::global) ||
        !buffer.hasAttribute(annotation::kSmall))
      continue;
    const Additions additions = additions_to(buffer);
    if (additions.empty()) continue;
    for (AtomicRMWInst* atomic : additions) redirect(*atomic, buffer, sums.size());
    sums.push_back({Role::of(buffer).index, static_cast<uint8_t>(additions[0]->getType()->getIntegerBitWidth() / 8)});
  }
  return sums;
}

void skip_idle_updates(Function& function) {
  Additions updates;
  for (Instruction& instruction : instructions(function)) {
    auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (update && update->use_empty() && update->getOrdering() == AtomicOrdering::Monotonic &&
        is_contained({AtomicRMWInst::Min, AtomicRMWInst::Max, AtomicRMWInst::UMin, AtomicRMWInst::UMax,
                      AtomicRMWInst::And, AtomicRMWInst::Or},
                     update->getOperation()))
      updates.push_back(update);
  }
  // After a fence, even an update that changes nothing hands earlier stores to whoever resets the value next.
  if (updates.empty() || any_of(shared_atomics(*function.getParent()), may_publish)) return;
  for (AtomicRMWInst* update : updates) {
    IRBuilder<> builder(update);
    LoadInst* old = builder.CreateAlignedLoad(update->getType(), update->getPointerOperand(), update->getAlign());
    old->setAtomic(AtomicOrdering::Monotonic, update->getSyncScopeID());
    Value* result = buildAtomicRMWValue(update->getOperation(), builder, old, update->getValOperand());
    Value* changes = builder.CreateFreeze(builder.CreateICmpNE(result, old));
    update->moveBefore(SplitBlockAndInsertIfThen(changes, update, /*Unreachable=*/false)->getIterator());
  }
}

}  // namespace claro::compiler
