#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
class ScalarEvolution;
}  // namespace llvm

namespace claro::compiler {

/// GPU code keeps tiles in small private arrays and counts on unrolling to turn them into registers.
/// Marks short loops, and those that index such arrays, for full unrolling; and others that still call the barrier
/// primitive against it, since each copy of a barrier is one more region to compile. Order: after loop rotation, before
/// loop-unroll-full.
void hint_unrolling(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

void hint_full_unrolling(llvm::Loop& loop);

/// A GPU runs instructions in order, so the loads of a short loop overlap only if it is unrolled. Marks the innermost
/// loops that have no hint yet.
void hint_partial_unrolling(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Whether it is an innermost, counted loop with no hint yet and nothing that is better left in one copy.
bool may_unroll_partly(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace claro::compiler
