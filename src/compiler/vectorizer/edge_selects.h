#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Where a phi takes a select whose choice follows from the edge that is taken, it gets the chosen value. SYCL wraps a
/// kernel in a loop whose index is reset when it ends, and that select would hide the index's stride.
void resolve_edge_selects(llvm::Function& function);

}  // namespace claro::compiler
