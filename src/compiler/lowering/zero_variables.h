#pragma once

#include <vector>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace claro::compiler {

/// On GPUs an unset variable is mostly zero, and programs come to rely on that. LLVM would delete code that uses one.
/// Expects: IR straight from the front end.  Guarantees: each private variable is zero when its life begins.
/// Returns the stores and memsets that it adds.
std::vector<llvm::Instruction*> zero_variables(llvm::Function& function);

}  // namespace claro::compiler
