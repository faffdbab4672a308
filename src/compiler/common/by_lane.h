#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {

/// Makes a value of `type`, a vector or not, from an `operation` on scalars. A scalar operand serves every lane.
inline llvm::Value* by_lane(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::ArrayRef<llvm::Value*> operands,
                            llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> operation) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (!vector) return operation(operands);
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    const auto scalars = llvm::map_to_vector(operands, [&](llvm::Value* operand) {
      return operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, lane) : operand;
    });
    result = builder.CreateInsertElement(result, operation(scalars), lane);
  }
  return result;
}

}  // namespace claro::compiler
