#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler::nvptx {

/// LLVM's back end copies and clears anything large byte by byte, and private arrays 8 bytes at a time at best.
/// Guarantees: no memcpy or memset of a constant size is left, and private arrays are aligned for the widest access
/// where that takes no room. Order: after SROA has split what it can.
void widen_copies(llvm::Function& function);

}  // namespace claro::compiler::nvptx
