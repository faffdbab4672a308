#pragma once

// Programs launch a fixed range and let a guard such as `if (i < n - step)` turn most of it away.

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// A function with the parameters of `region`, which it must get for the first work-item of a row. It returns two local
/// ids along x, {begin, end}; work-items of the row that are not between them do nothing. The answer holds for any row
/// unless `knows_row`. Null if the region starts with no such guard. Expects canonical control flow.
llvm::Function* make_row_clip(llvm::Function& region, bool knows_row);

}  // namespace claro::compiler
