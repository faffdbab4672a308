#pragma once

#include <llvm/ADT/SmallString.h>
#include <llvm/Target/TargetMachine.h>

namespace claro::compiler {

/// It changes the module. `machine` must last as long as the process.
llvm::SmallString<0> generate_x86(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType form);

}  // namespace claro::compiler
