#include "compiler/cpu/checks/private_origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/debug/variables.h"
#include "compiler/lowering/marks.h"

namespace claro::compiler {

using namespace llvm;

uint64_t word_of(const MemIntrinsic& block) {
  Align word = std::min(block.getDestAlign().valueOrOne(), Align(4));
  if (const auto* copy = dyn_cast<MemTransferInst>(&block)) word = std::min(word, copy->getSourceAlign().valueOrOne());
  const auto* bytes = dyn_cast<ConstantInt>(block.getLength());
  return bytes ? commonAlignment(word, bytes->getZExtValue()).value() : 1;
}

Value* PrivateVariable::log() {
  if (origins) return origins;
  IRBuilder<> builder(variable->getNextNode());
  const uint64_t count = divideCeil(*variable->getAllocationSize(variable->getDataLayout()), granule);
  origins = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), count));
  builder.CreateMemSet(origins, builder.getInt8(0), count * sizeof(uint32_t), origins->getAlign());
  return origins;
}

PrivateVariables::PrivateVariables(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) add(*variable);
}

void PrivateVariables::add(AllocaInst& variable) {
  PrivateVariable found{&variable, sizeof(uint64_t)};
  const auto narrow = [&](uint64_t bytes) { found.granule = MinAlign(found.granule, bytes); };
  SmallSetVector<Value*, 16> pointers;
  pointers.insert(&variable);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (const Use& use : pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user) || as_mark(user, mark::kAccess)) {
        pointers.insert(user);
      } else if (const auto* block = dyn_cast<MemIntrinsic>(user)) {
        narrow(word_of(*block));
        if (use.getOperandNo() == 1) found.readers.push_back(user);
      } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
        narrow(getLoadStoreAlignment(user).value());
        narrow(variable.getDataLayout().getTypeStoreSize(getLoadStoreType(user)->getScalarType()));
        if (isa<LoadInst>(user)) found.readers.push_back(user);
      } else if (!isa<ICmpInst>(user) && !user->isLifetimeStartOrEnd() && !is_only_for_debugger(use)) {
        return;
      }
    }
  }
  const auto leads_elsewhere = [&](Value* operand) {
    return operand->getType()->isPointerTy() && !pointers.contains(operand);
  };
  for (Value* pointer : pointers)
    if (isa<PHINode, SelectInst>(pointer) && any_of(cast<User>(pointer)->operand_values(), leads_elsewhere)) return;
  variables_.push_back(std::move(found));
  for (const Value* pointer : pointers) by_pointer_[pointer] = &variables_.back();
}

}  // namespace claro::compiler
