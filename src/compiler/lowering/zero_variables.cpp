#include "compiler/lowering/zero_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace claro::compiler {
namespace {

using namespace llvm;

bool fills(const Instruction& user, const AllocaInst& variable, uint64_t bytes) {
  if (const auto* store = dyn_cast<StoreInst>(&user))
    return store->getPointerOperand() == &variable &&
           variable.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType()) >= bytes;
  const auto* write = dyn_cast<MemIntrinsic>(&user);
  return write && write->getRawDest() == &variable && write->getLengthInBytes().value_or(APInt()).uge(bytes);
}

/// Most variables have an initialiser. Leaving those alone only saves time.
bool is_filled_at_once(const AllocaInst& variable, const Instruction& start, uint64_t bytes) {
  const Instruction* first = nullptr;
  for (const User* each : variable.users()) {
    const auto* user = cast<Instruction>(each);
    if (user->getParent() != start.getParent() || user->isLifetimeStartOrEnd()) continue;
    if (!first || user->comesBefore(first)) first = user;
  }
  return first && fills(*first, variable, bytes);
}

}  // namespace

std::vector<Instruction*> zero_variables(Function& function) {
  SmallVector<std::pair<AllocaInst*, Instruction*>> unset;
  for (Instruction& instruction : instructions(function)) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || variable->use_empty() || variable->getAllocatedType()->isTargetExtTy()) continue;
    SmallVector<Instruction*, 1> starts;
    for (User* user : variable->users())
      if (auto* mark = dyn_cast<LifetimeIntrinsic>(user); mark && mark->getIntrinsicID() == Intrinsic::lifetime_start)
        starts.push_back(mark);
    if (starts.empty()) starts.push_back(variable);
    for (Instruction* start : starts)
      if (!is_filled_at_once(*variable, *start, *variable->getAllocationSize(function.getDataLayout())))
        unset.emplace_back(variable, start);
  }
  std::vector<Instruction*> added;
  for (auto [variable, start] : unset) {
    while (isa<AllocaInst>(start->getNextNode())) start = start->getNextNode();
    IRBuilder<> builder(start->getNextNode());
    Type* type = variable->getAllocatedType();
    const uint64_t bytes = *variable->getAllocationSize(function.getDataLayout());
    if (type->isAggregateType() || function.getDataLayout().getTypeStoreSize(type) != bytes)
      builder.CreateMemSet(variable, builder.getInt8(0), bytes, variable->getAlign());
    else
      builder.CreateAlignedStore(Constant::getNullValue(type), variable, variable->getAlign());
    added.push_back(start->getNextNode());
  }
  return added;
}

}  // namespace claro::compiler
