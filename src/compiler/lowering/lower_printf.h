#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Replaces each call of printf with code that appends a record to the launch's buffer (abi/printf_buffer.h). The
/// record holds copies of its strings, so the host needs neither a string table nor access to device memory.
/// Expects: SPIR.  Guarantees: nothing calls printf; the new code yields 0, or -1 if the buffer is full.
/// Order: any time before a back end runs.
void lower_printf(llvm::Module& module);

}  // namespace claro::compiler
