#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// In `for (;;) if (is_my_turn()) { sub_group_ballot(1); break; }`, the ballot is of one iteration's work-items. To
/// LLVM it comes after the loop, where all have met again. So each sub-group function that the source has inside a
/// loop, and that not every iteration reaches, is followed by a branch back into the loop on primitive::kNever.
/// Expects: functions as Clang wrote them, with their blocks in the order of the source, and each loop's way back after
/// its body; no built-in linked yet.
void keep_sub_group_calls_in_loops(llvm::Module& module);

}  // namespace claro::compiler
