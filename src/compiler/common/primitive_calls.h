#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace claro::compiler {

/// Whether the name is of the kind that the primitives and the passes' marks have.
inline bool is_primitive(llvm::StringRef symbol) { return symbol.starts_with("__claro_"); }

/// What `instruction` calls, if that has no body and is no intrinsic. Once the built-ins are linked, it is a primitive.
inline llvm::Function* undefined_callee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() && !callee->isIntrinsic() ? callee : nullptr;
}

}  // namespace claro::compiler
