#pragma once

// A warp's lanes need not run together, so the hardware's mask of active lanes may lack some that are merely late. The
// lanes that take part in a sub-group function are those that the program's branches send there, as on the CPU.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

namespace claro::compiler::nvptx {

/// Stands for the mask of the lanes that reach this point, until `find_active_lanes`.
llvm::Value* ask_for_active_lanes(llvm::IRBuilder<>& builder);

/// Answers those questions. Where lanes may part on the way to one, they first vote on who goes there.
/// Expects: a kernel with those questions inlined, whose loops LLVM has not yet merged or copied.
void find_active_lanes(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler::nvptx
