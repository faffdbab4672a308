#pragma once

// Loops that may wait for another work-item, through an atomic or volatile access. Lanes that run in step can starve
// each other there.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Whether it has an atomic or volatile access or a fence, itself or in what it calls.
bool has_ordered_access(const llvm::Function& function);

llvm::SmallVector<llvm::Loop*> waiting_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

bool has_waiting_loop(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

inline bool any_in(const llvm::Loop& loop, llvm::function_ref<bool(const llvm::Instruction&)> holds) {
  return llvm::any_of(loop.blocks(), [&](const llvm::BasicBlock* block) { return llvm::any_of(*block, holds); });
}

}  // namespace claro::compiler
