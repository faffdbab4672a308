#pragma once

// Facts about portable bitcode, which is SPIR as Clang writes it.

#include <llvm/IR/Constant.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

#include "abi/primitives.h"

namespace claro::compiler {

/// Clang makes a kernel call a function whose name starts so, which has its code.
constexpr llvm::StringLiteral kKernelBodyPrefix = "__clang_ocl_kern_imp_";

constexpr llvm::StringLiteral kPortableTriple = "spir64";

inline bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

inline bool is_printf(const llvm::Function& function) {
  return function.isDeclaration() && function.isVarArg() && function.getName() == "printf";
}

inline bool points_into(const llvm::Value& value, abi::AddressSpace space) {
  return value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() == static_cast<unsigned>(space);
}

/// The program's instructions carry their own fast-math flags. As attributes they would also cover the inlined
/// built-ins, which pass through infinities and NaNs on the way to finite results.
inline void forget_fast_math_attributes(llvm::Function& function) {
  for (const char* name : {"no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math"})
    function.removeFnAttr(name);
}

/// For a call that the compiler adds to a whole program. A function of the program's that has this symbol gets another.
inline llvm::Function& declare_builtin(llvm::Module& module, llvm::StringRef symbol, llvm::FunctionType& type) {
  llvm::GlobalValue* namesake = module.getNamedValue(symbol);
  if (namesake && !namesake->isDeclaration()) namesake->setName(symbol + ".own");
  auto& builtin = *llvm::cast<llvm::Function>(module.getOrInsertFunction(symbol, &type).getCallee());
  builtin.setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return builtin;
}

/// Answers every call of `query`, which may be null, with `value`.
inline void replace_calls(llvm::Function* query, llvm::Constant* value) {
  if (!query) return;
  for (llvm::User* call : llvm::make_early_inc_range(query->users())) {
    call->replaceAllUsesWith(value);
    llvm::cast<llvm::Instruction>(call)->eraseFromParent();
  }
}

}  // namespace claro::compiler
