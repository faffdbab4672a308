#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

namespace claro::compiler {

/// A loop of the kernel that a region starts in the middle of, in the region's blocks.
struct ResumedLoop {
  llvm::BasicBlock* header;
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> outside;
};

/// Where an iteration can pass its barrier by, the region's loops are not the kernel's: the way round an outer loop
/// may even look like an inner one. Lanes would then meet in other iterations than the program's, which a sub-group
/// or a warp can tell.
/// Expects: `loops` from the outermost in.  Guarantees: the rest of each resumed iteration is code of its own, and the
/// later ones run in a loop that is entered at its header.
void peel_resumed_iterations(llvm::Function& region, llvm::ArrayRef<ResumedLoop> loops);

}  // namespace claro::compiler
