#pragma once

#include <llvm/Target/TargetMachine.h>

namespace claro::compiler::nvptx {

/// Runs LLVM's code generator, and keeps clear of its faults. It changes the module.
llvm::SmallString<0> write_ptx(llvm::Module& module, llvm::TargetMachine& machine);

/// Replaces each line but those of the program's own `asm` statements.
std::string rewrite_lines(llvm::StringRef ptx, llvm::function_ref<std::string(llvm::StringRef)> rewrite);

/// For a kernel that flushes subnormal numbers. LLVM leaves out the approximate instructions, and takes in `half`.
std::string flush_only_floats(llvm::StringRef ptx);

}  // namespace claro::compiler::nvptx
