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

/// It is an error if `intel_reqd_sub_group_size` asks for a size that `target` does not have.
void check_sub_group_size(const llvm::Function& function, std::string_view target, ErrorLog& errors);

}  // namespace claro::compiler
