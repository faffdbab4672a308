#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// One thread runs a whole group, so its atomics on local memory can be plain updates.
/// Order: after widening, which must still know that lanes may collide there.
void relax_local_atomics(llvm::Function& function);

}  // namespace claro::compiler
