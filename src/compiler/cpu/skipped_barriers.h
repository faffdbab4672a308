#pragma once

// The specification wants all of a group at the same barrier. On a GPU any barrier does, and the lanes of a warp that
// pass one by wait where the paths meet again. So here all work-items that wait go on together, each from its own
// barrier, except for those at a barrier which the others have yet to reach.

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "compiler/vectorizer/schedule.h"

namespace claro::compiler {

struct SkippedBarriers {
  llvm::APInt held;  ///< a bit for each barrier of the latter kind, numbered from 1
  /// Work-items may run these at different times, so one of them may overwrite what was kept for another.
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> out_of_phase;
};

/// Empty if work-items cannot wait at two barriers at once. `resumptions` follow the barriers, and `schedule` is that
/// of the whole group.
std::optional<SkippedBarriers> find_skipped_barriers(const Schedule& schedule,
                                                     llvm::ArrayRef<llvm::BasicBlock*> resumptions);

}  // namespace claro::compiler
