#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Removes what only SPIR knows and other back ends crash on.
/// Expects: SPIR.  Guarantees: every function and call has the C calling convention, and each target("spirv.*")
/// type, such as that of event_t, has become a global pointer. Address spaces stay as they are.
/// Order: after the built-ins are linked, so that calls and definitions change together.
void erase_spir(llvm::Module& module);

}  // namespace claro::compiler
