#pragma once

// Clang reads a whole vector for `v->x`, and writes it all back for `v->x = 1`. These leave accesses to the components
// that the source names. They expect code as Clang wrote it, and leave private variables alone.

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Without it, work-items that each write a component of one vector undo each other's work.
void narrow_component_stores(llvm::Function& function);

/// Without it, checks see reads that the source never had.
void narrow_component_loads(llvm::Function& function);

}  // namespace claro::compiler
