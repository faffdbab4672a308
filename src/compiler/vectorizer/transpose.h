#pragma once

// Shuffles between memory order, where a work-item's components are neighbours, and one vector per component.

#include "compiler/vectorizer/wide_builder.h"

namespace claro::compiler {

/// One short vector per lane.
using Rows = llvm::SmallVector<llvm::Value*, 16>;

/// Picks `count` components out of `block`, where each lane's start `step` elements after the last one's.
Wide deinterleave(WideBuilder& builder, llvm::Value* block, unsigned step, unsigned count);
llvm::Value* interleave(WideBuilder& builder, const Wide& components);

Wide rows_to_components(WideBuilder& builder, const Rows& rows);
Rows components_to_rows(WideBuilder& builder, const Wide& components);

}  // namespace claro::compiler
