#pragma once

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"
#include "compiler/cpu/optimizer.h"
#include "compiler/cpu/width.h"

namespace claro::compiler {

/// An item function, optimised for the way it will run.
struct ItemForm {
  llvm::Function* function;
  WidthChoice choice;
  abi::CpuTraversal traversal;
};

/// Chooses between lanes and scalar code, and optimises for that. The result's function takes the place of `item`.
ItemForm optimize_item(llvm::Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant,
                       bool has_calls, Optimizer& optimizer);

/// For a function that stays a call.
void optimize_callee(llvm::Function& function, Optimizer& optimizer);

/// Checks are many small blocks, and the time of LLVM's register allocator grows faster than their number.
bool is_long_with_checks(const llvm::Function& function, const abi::CpuVariant& variant);

}  // namespace claro::compiler
