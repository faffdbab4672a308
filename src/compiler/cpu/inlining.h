#pragma once

#include "compiler/cpu/optimizer.h"

namespace claro::compiler {

/// Inlines all that `kernel` calls, tidying each function once, and erases what is then unused. Only callees and the
/// library's `noinline` slow paths remain calls. Expects a callee in every cycle of calls.
void inline_calls(llvm::Function& kernel, Optimizer& optimizer);

/// Inlines every call in `caller` of a function for which `wanted` holds.
void inline_direct_calls(llvm::Function& caller, llvm::function_ref<bool(const llvm::Function&)> wanted);

/// Erases the internal functions and variables that nothing but `root` keeps alive.
void erase_unused(llvm::Function& root);

}  // namespace claro::compiler
