#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Moves work on signs, and choices between numbers, from vectors to the operands that all lanes share. There it is
/// done once, and often outside the loop. No bit of a result changes, apart from the payload of a NaN.
/// Order: after LLVM's last combining, which would undo it, and before values are moved out of loops.
void move_work_to_shared_operands(llvm::Function& function);

}  // namespace claro::compiler
