#pragma once

// Loops that may wait for another work-item, through an atomic or volatile access. Lanes that run in step can starve
// each other there.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Whether it has an atomic or volatile access or a fence, itself or in what it calls.
bool has_ordered_access(const llvm::Function& function);

enum class Waits : uint8_t {
  at_all,
  for_other_lanes,  ///< not a loop that only retries a compare-and-swap, which some lane always leaves
};

/// It goes round again only because another work-item got on with its own work.
bool only_retries(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

llvm::SmallVector<llvm::Loop*> waiting_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                                             Waits kind);

bool has_waiting_loop(llvm::Module& module, llvm::FunctionAnalysisManager& analyses, Waits kind = Waits::at_all);

inline bool any_in(const llvm::Loop& loop, llvm::function_ref<bool(const llvm::Instruction&)> holds) {
  return llvm::any_of(loop.blocks(), [&](const llvm::BasicBlock* block) { return llvm::any_of(*block, holds); });
}

}  // namespace claro::compiler
