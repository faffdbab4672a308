#pragma once

#include <llvm/Target/TargetMachine.h>

#include "abi/cpu_kernel.h"

namespace claro::compiler {

/// Generates machine code for the module of `entry` and links it into a flat image.
abi::CpuCode make_image(llvm::Function& entry, llvm::TargetMachine& machine);

/// The same code as text.
std::string make_assembly(const llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace claro::compiler
