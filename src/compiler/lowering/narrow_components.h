#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Clang reads a whole vector for `v->x`, and writes it all back for `v->x = 1`. This leaves accesses to the components
/// that the source names, so that checks do not see races or reads that it never had.
/// Expects: code as Clang wrote it.
void narrow_component_accesses(llvm::Function& function);

}  // namespace claro::compiler
