#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Brings control flow into the one form that the vectorizer handles.
/// Guarantees: only two-way branches with distinct targets and at most one return; every cycle is a natural loop with
/// a preheader, one latch and exits of its own; values leave a loop only through phis.
/// Order: directly before analysis, since most of LLVM's passes undo some of it.
void canonicalize_control_flow(llvm::Function& function);

}  // namespace claro::compiler
