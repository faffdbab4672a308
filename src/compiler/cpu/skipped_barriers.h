#pragma once

// The specification wants all of a group at the same barrier. On a GPU any barrier does, and the lanes of a warp that
// pass one by wait where the paths meet again. So here all work-items that wait go on together, each from its own
// barrier, except for those at a barrier which the others have yet to reach.

#include <llvm/ADT/APInt.h>

#include "compiler/vectorizer/schedule.h"

namespace claro::compiler {

/// A bit for each barrier of the latter kind, numbered from 1. Empty if work-items cannot wait at two barriers at once.
/// `resumptions` follow the barriers, and `schedule` is that of the whole group.
std::optional<llvm::APInt> find_held_regions(const Schedule& schedule, llvm::ArrayRef<llvm::BasicBlock*> resumptions);

}  // namespace claro::compiler
