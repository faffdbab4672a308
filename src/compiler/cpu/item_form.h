#pragma once

// Optimises one work-item's code, in an item function or a callee, for the way it will run.

#include "compiler/cpu/optimizer.h"

namespace claro::compiler {

/// Above this, scalar code is not worth the time that it takes to compare it or to vectorise it.
constexpr unsigned kMaxScalarCandidate = 3000;

/// Comes before either of the others.
void simplify_item(llvm::Function& function, Optimizer& optimizer);

/// Guarantees canonical control flow.
void prepare_lanes(llvm::Function& item, Optimizer& optimizer);

void prepare_scalar(llvm::Function& function, Optimizer& optimizer);
/// Far enough for its cost to show.
void sketch_scalar(llvm::Function& function, Optimizer& optimizer);

}  // namespace claro::compiler
