#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassInstrumentation.h>

#include "compiler/common/ir.h"

namespace claro::compiler {

/// In a function with kUnoptimizedAttribute, LLVM's passes only make values of variables and trace generic pointers.
inline void spare_unoptimized_functions(llvm::PassInstrumentationCallbacks& callbacks) {
  callbacks.registerShouldRunOptionalPassCallback([](llvm::StringRef pass, const llvm::Any& unit) {
    const llvm::Function* function = nullptr;
    if (const auto* own = llvm::any_cast<const llvm::Function*>(&unit)) function = *own;
    if (const auto* loop = llvm::any_cast<const llvm::Loop*>(&unit)) function = (*loop)->getHeader()->getParent();
    return !function || !function->hasFnAttribute(kUnoptimizedAttribute) || pass == "SROAPass" ||
           pass == "InferAddressSpacesPass";
  });
}

}  // namespace claro::compiler
