#include "compiler/nvptx/atomic_scopes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/nvptx/address_spaces.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

SyncScope::ID scope_for(const Instruction& atomic, const Value* pointer) {
  LLVMContext& context = atomic.getContext();
  const bool in_group = (pointer && pointer->getType()->getPointerAddressSpace() == kShared) ||
                        getAtomicSyncScopeID(&atomic) == context.getOrInsertSyncScopeID("workgroup");
  return context.getOrInsertSyncScopeID(in_group ? "block" : "device");
}

void order_by_fences(AtomicRMWInst& update) {
  const AtomicOrdering order = update.getOrdering();
  update.setOrdering(AtomicOrdering::Monotonic);
  if (isReleaseOrStronger(order))
    IRBuilder<>(&update).CreateFence(order == AtomicOrdering::SequentiallyConsistent ? order : AtomicOrdering::Release,
                                     update.getSyncScopeID());
  if (isAcquireOrStronger(order))
    IRBuilder<>(update.getNextNode()).CreateFence(AtomicOrdering::Acquire, update.getSyncScopeID());
}

}  // namespace

void widen_group_scopes(Function& function) {
  const SyncScope::ID group = function.getContext().getOrInsertSyncScopeID("workgroup");
  for (Instruction& instruction : instructions(function))
    if (instruction.isAtomic() && getAtomicSyncScopeID(&instruction) == group)
      setAtomicSyncScopeID(&instruction, SyncScope::System);
}

void scope_atomics(Function& function) {
  SmallVector<Instruction*> atomics;
  for (Instruction& instruction : instructions(function))
    if (instruction.isAtomic()) atomics.push_back(&instruction);
  for (Instruction* atomic : atomics) {
    if (isa<FenceInst>(atomic) && getAtomicSyncScopeID(atomic) == SyncScope::SingleThread) {
      atomic->eraseFromParent();  // it was meant for the optimiser, which is done
      continue;
    }
    const Value* pointer =
        isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic) ? atomic->getOperand(0) : getLoadStorePointerOperand(atomic);
    setAtomicSyncScopeID(atomic, scope_for(*atomic, pointer));
    if (auto* update = dyn_cast<AtomicRMWInst>(atomic)) order_by_fences(*update);
  }
}

}  // namespace claro::compiler::nvptx
