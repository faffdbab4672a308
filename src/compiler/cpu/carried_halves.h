#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// A vector of halves that goes round a loop to be converted to floats is converted before it goes. Two registers'
/// worth would otherwise be joined into one, and split again, at every turn.
/// Order: after LLVM's last combining, which would undo it.
void carry_halves_as_floats(llvm::Function& function);

}  // namespace claro::compiler
