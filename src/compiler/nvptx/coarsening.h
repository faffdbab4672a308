#pragma once

// A GPU starts about one block a nanosecond, and a short kernel has too few loads in flight to use all the bandwidth.
// Both are mended if each block runs several work-groups in turn, and loads for all of them first.

#include <llvm/IR/Function.h>

#include "abi/gpu_kernel.h"

namespace claro::compiler::nvptx {

/// `entry` is the optimised code for one group per block.
uint32_t choose_groups_per_block(llvm::Function& entry, const abi::GpuVariant& variant);

/// Moves the invariant loads that every thread will make, and can address from the start, to the start.
void hoist_read_only_loads(llvm::Function& entry);

}  // namespace claro::compiler::nvptx
