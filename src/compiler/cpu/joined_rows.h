#pragma once

// In a product of matrices, the work-items of neighbouring rows load the same values. One function for several of them
// does that once.

#include <llvm/IR/Function.h>

namespace claro::compiler {

struct JoinedRows {
  llvm::Function* function = nullptr;  ///< does the work of the item that it is given and of those that follow along y
  llvm::Function* test = nullptr;      ///< whether they all take one path, without which it must not run
};

/// Nulls if the rows may take different paths even so, or if `item` needs more than registers and plain accesses.
/// The first row's local id must be a multiple of `rows`. Expects canonical control flow.
JoinedRows join_rows(llvm::Function& item, unsigned rows);

}  // namespace claro::compiler
