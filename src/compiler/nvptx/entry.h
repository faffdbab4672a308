#pragma once

#include <llvm/IR/Module.h>

#include "abi/gpu_kernel.h"
#include "compiler/nvptx/shared_layout.h"

namespace claro::compiler::nvptx {

struct EntryPlan {
  const abi::KernelInfo& kernel;
  abi::GpuVariant variant;
  bool takes_table = false;
  uint32_t groups_per_block = 1;
};

/// Makes the function that CUDA launches, as abi/gpu_kernel.h describes it, and erases `kernel`.
/// Expects: `kernel` alone calls the primitives that are left.  Guarantees: none is left.
llvm::Function& make_entry(llvm::Function& kernel, const EntryPlan& plan, SharedLayout& shared);

enum class Hidden : uint8_t { zero, one };
/// Loads that field of the GpuPiece at the start of `entry`.
llvm::Value* load_hidden(Hidden constant, llvm::Function& entry, const EntryPlan& plan);

}  // namespace claro::compiler::nvptx
