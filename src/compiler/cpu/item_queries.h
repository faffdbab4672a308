#pragma once

#include <llvm/IR/Function.h>

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"

namespace claro::compiler {

/// Replaces the primitives that ask about the work-item or its launch by the parameters that have the answers.
void answer_item_queries(llvm::Function& function, const abi::KernelInfo& info, const abi::CpuVariant& variant);

}  // namespace claro::compiler
