#pragma once

// Programs that are written for CPUs launch groups of one work-item. Lanes can then only be found across groups.

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

class Optimizer;

/// For a work-item that is alone in its group: drops the barriers, and makes `local` variables private.
/// Returns false if it still uses the group's local memory, and so cannot share a vector with another.
/// Expects: an item function that is not yet simplified.
bool make_group_private(llvm::Function& item, Optimizer& optimizer);

}  // namespace claro::compiler
