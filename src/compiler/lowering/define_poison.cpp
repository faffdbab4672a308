#include "compiler/lowering/define_poison.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace claro::compiler {
namespace {

int lanes_of_operand(const llvm::ShuffleVectorInst& shuffle) {
  return static_cast<int>(llvm::cast<llvm::FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements());
}

/// Such as the fourth element of a 3-vector. It comes from the second operand instead.
void define_open_lanes(llvm::ShuffleVectorInst& shuffle) {
  llvm::SmallVector<int, 16> mask(shuffle.getShuffleMask());
  llvm::replace(mask, llvm::PoisonMaskElem, lanes_of_operand(shuffle));
  shuffle.setShuffleMask(mask);
}

/// `v.hi.y` of a 3-vector is one, and `v.hi[i]` may be.
void define_element_past_end(llvm::Instruction& access) {
  auto* vector = llvm::cast<llvm::FixedVectorType>(access.getOperand(0)->getType());
  llvm::Value* index = access.getOperand(access.getNumOperands() - 1);
  llvm::Value* past_end =
      access.getType() == vector ? access.getOperand(0) : llvm::Constant::getNullValue(access.getType());
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index)) {
    if (known->getValue().uge(vector->getNumElements())) access.replaceAllUsesWith(past_end);
  } else if (vector->getNumElements() == 3) {
    llvm::IRBuilder<> builder(access.getNextNode());
    builder.SetCurrentDebugLocation(access.getDebugLoc());
    llvm::Value* chosen = builder.CreateSelect(
        builder.CreateICmpULT(index, llvm::ConstantInt::get(index->getType(), 3)), &access, past_end);
    access.replaceUsesWithIf(chosen, [&](const llvm::Use& use) { return use.getUser() != chosen; });
  }
}

/// Poison is also how IR spells the blank from which a vector or struct is built.
bool is_blank(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (!llvm::isa<llvm::UndefValue>(use)) return false;
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(user))
    return use.getOperandNo() == 1 &&
           llvm::all_of(shuffle->getShuffleMask(), [&](int lane) { return lane < lanes_of_operand(*shuffle); });
  return llvm::isa<llvm::InsertElementInst, llvm::InsertValueInst>(user) && use.getOperandNo() == 0;
}

}  // namespace

void define_poison(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) define_open_lanes(*shuffle);
    if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction)) define_element_past_end(instruction);
    for (llvm::Use& use : instruction.operands()) {
      auto* constant = llvm::dyn_cast<llvm::Constant>(use);
      if (constant == nullptr || is_blank(use)) continue;
      llvm::Type* type = constant->getType();
      if (llvm::isa<llvm::UndefValue>(constant) && !type->isTargetExtTy())
        use.set(llvm::Constant::getNullValue(type));
      else if (constant->containsUndefOrPoisonElement())
        use.set(llvm::Constant::replaceUndefsWith(constant, llvm::Constant::getNullValue(type->getScalarType())));
    }
  }
}

}  // namespace claro::compiler
