#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string_view>

namespace claro::compiler {

/// Code uses only the instructions of `target`, an x86-64 level, and is tuned for this machine.
std::unique_ptr<llvm::TargetMachine> make_target_machine(std::string_view target);

bool has_fma(const llvm::TargetMachine& machine);

/// Turns a SPIR module into one for `machine`. Address spaces stay: x86 ignores them, and they tell what cannot alias.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

}  // namespace claro::compiler
