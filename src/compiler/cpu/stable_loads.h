#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Gives annotation::kStable to the loads of memory that no work-item may write while the group passes them.
///
/// Any other load can give each vector a different value from one address, though the program has no race: it may be
/// under a lock, or LLVM may have made it unconditional for the work-items that ignore it.
/// Order: while `local` variables are still distinct objects.
void mark_stable_loads(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
