#pragma once

#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {

/// A private variable of the type of the `byval` `parameter`, filled from `source`. The parameter's uses stay as they
/// are.
inline llvm::AllocaInst* copy_by_value(const llvm::Argument& parameter, llvm::Value* source, llvm::MaybeAlign alignment,
                                       llvm::IRBuilder<>& builder) {
  llvm::AllocaInst* copy = builder.CreateAlloca(parameter.getParamByValType());
  copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
  builder.CreateMemCpy(copy, copy->getAlign(), source, alignment, *copy->getAllocationSize(copy->getDataLayout()));
  return copy;
}

}  // namespace claro::compiler
