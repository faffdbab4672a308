#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// On GPUs an unset variable is mostly zero, and programs come to rely on that. LLVM would delete code that uses one.
/// Expects: IR straight from the front end.  Guarantees: each private variable is zero when its life begins.
void zero_variables(llvm::Function& function);

}  // namespace claro::compiler
