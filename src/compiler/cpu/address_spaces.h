#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Answers `to_local` and its kin: from the variable that a pointer came from where that is known, else by its address.
/// Order: once local and private variables have their places.
void answer_address_space_queries(llvm::Function& item);

}  // namespace claro::compiler
