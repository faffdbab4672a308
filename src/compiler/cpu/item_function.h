#pragma once

#include <llvm/IR/Function.h>

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"

namespace claro::compiler {

/// Makes the item function, which runs one work-item and gets all that it can ask about as parameters. It passes those
/// on to its callees.
/// Expects: only the kernel and its callees call a primitive. The kernel is erased.
/// Guarantees: parameters have roles and the vectorizer's annotations; the primitives that only read one are gone.
llvm::Function* make_item_function(llvm::Function& kernel, const abi::KernelInfo& info, const abi::CpuVariant& variant);

}  // namespace claro::compiler
