#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Of the functions that `outline_retry_loops` makes.
constexpr llvm::StringLiteral kRetryAttribute = "claro-retries";

/// Lanes that retry a compare-and-swap together undo each other's attempts, so each round lets only one of them go.
/// This makes a call of each such loop, which the lanes then run one after the other. Expects canonical control flow.
void outline_retry_loops(llvm::Function& region);

}  // namespace claro::compiler
