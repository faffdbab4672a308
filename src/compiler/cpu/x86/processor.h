#pragma once

#include <llvm/Target/TargetMachine.h>

#include <string_view>

namespace claro::compiler {

/// Code uses only the instructions of `target`, an x86-64 level, and is tuned for this machine.
/// It is kept for later jobs, with the tables that it builds at its first use.
llvm::TargetMachine& machine_for(std::string_view target);

bool has_fma(const llvm::TargetMachine& machine);

/// Turns a SPIR module into one for `machine`. Address spaces stay: x86 ignores them, and they tell what cannot alias.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

}  // namespace claro::compiler
