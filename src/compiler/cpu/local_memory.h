#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Replaces `local` variables by places in the group's local memory, in an item function and its callees.
/// Order: after scalar optimisation, which gains from knowing that they are distinct.
void place_local_variables(llvm::Function& item);

}  // namespace claro::compiler
