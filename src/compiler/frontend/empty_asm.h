#pragma once

#include "abi/targets.h"
#include "compiler/frontend/error_log.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// An `asm` statement without text only holds the optimiser back. This says the same in terms that every back end
/// knows, and warns. A program that has real PTX is for the GPU alone, and stays as it is.
void replace_empty_asm(llvm::Module& module, abi::DeviceKind device, ErrorLog& errors);

}  // namespace claro::compiler
