#pragma once

// Lanes that wait for each other at a collective operation must not hold a lock for which another still spins. A free
// run is a stretch of code without such an operation. Lanes go through all of it before they wait for anything.

#include <llvm/IR/Instruction.h>
#include <llvm/IR/PassManager.h>

namespace claro::compiler {

enum class Spinning : uint8_t {
  in_place,    ///< the hardware lets the other lanes run meanwhile
  takes_turns  ///< a lane that would go round a waiting loop again first lets the others finish the run
};

/// Gives each free run that has a waiting loop one way in and one way out. So a lane that has taken a lock releases it,
/// on whichever path it does so.
void enclose_free_runs(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                       llvm::function_ref<bool(const llvm::Instruction&)> is_collective, Spinning spinning);

}  // namespace claro::compiler
