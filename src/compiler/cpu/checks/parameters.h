#pragma once

#include "compiler/cpu/roles.h"

namespace claro::compiler {

/// Adds what checked code reads of the argument block: each pointer's abi::Watch to the item function's own
/// `parameters`, and the abi::CheckHeader to those that it passes on to its callees.
void add_check_parameters(llvm::SmallVectorImpl<RoleParameter>& parameters,
                          llvm::SmallVectorImpl<RoleParameter>& passed_on, llvm::LLVMContext& context,
                          const abi::KernelInfo& kernel);

}  // namespace claro::compiler
