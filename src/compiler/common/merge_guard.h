#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace claro::compiler {

/// LLVM 22's load-store vectorizer compares two extended indices without regard to their elements' sizes, and lets the
/// difference of narrow ones wrap. It then takes different addresses for one. So such indices get 0 added, which hides
/// them from that comparison alone. Returns the additions. Order: directly before that pass.
inline llvm::SmallVector<llvm::Instruction*> guard_merging(llvm::Function& function) {
  using namespace llvm;
  DenseMap<const Value*, const Type*> element_types;
  SmallVector<Instruction*> additions;
  for (Instruction& instruction : instructions(function)) {
    auto* address = dyn_cast<GetElementPtrInst>(&instruction);
    if (!address) continue;
    Use& index = address->getOperandUse(address->getNumOperands() - 1);
    if (!isa<SExtInst, ZExtInst>(index)) continue;
    const Type* element = address->getSourceElementType();
    if (cast<CastInst>(index)->getSrcTy()->getScalarSizeInBits() >= 32 &&
        element_types.try_emplace(address->getPointerOperand(), element).first->second == element)
      continue;
    index = additions.emplace_back(
        BinaryOperator::CreateAdd(index, Constant::getNullValue(index->getType()), "", address->getIterator()));
  }
  return additions;
}

}  // namespace claro::compiler
