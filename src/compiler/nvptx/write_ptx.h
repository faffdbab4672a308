#pragma once

#include <llvm/Target/TargetMachine.h>

namespace claro::compiler::nvptx {

/// Runs LLVM's code generator, and keeps clear of its faults. It changes the module.
llvm::SmallString<0> write_ptx(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace claro::compiler::nvptx
