#pragma once

#include <llvm/Target/TargetMachine.h>

#include "abi/cpu_kernel.h"

namespace claro::compiler {

/// Generates machine code for the module of `entry` and links it into a flat image. With `lines`, which has one row
/// so far, the result has debug tables.
abi::CpuCode make_image(llvm::Function& entry, llvm::TargetMachine& machine,
                        const std::optional<abi::LineTable>& lines = std::nullopt);

/// The same code as text.
std::string make_assembly(const llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace claro::compiler
