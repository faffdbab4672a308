#pragma once

#include "abi/program_info.h"
#include "compiler/frontend/error_log.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Reads what the runtime must know from portable bitcode, which may be lazy. An argument that cannot be passed is an
/// error.
abi::KernelInfo describe_kernel(llvm::Function& kernel, ErrorLog& errors);

abi::ProgramInfo describe_program(llvm::Module& module, ErrorLog& errors);

}  // namespace claro::compiler
