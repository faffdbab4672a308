#pragma once

// Loops that may wait for another work-item, through an atomic or volatile access. In a vector, that work-item might be
// a lane that has left the loop, or is on another path, and would never get its turn.

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

bool may_spin(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

/// Before a lane goes round such a loop again, the others run on as far as the next sub-group operation. So a lane that
/// has taken a lock releases it. Expects: a region that is about to be widened.
void yield_in_spin_loops(llvm::Function& region, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
