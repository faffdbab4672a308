#pragma once

// An ordinary store reads its cache line first. Where a launch writes more than the caches hold, that is wasted.

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Marks the stores that fill whole cache lines of a buffer which the kernel never reads, and returns their bytes for
/// one work-item.
/// Expects: an item function with its width chosen.
uint32_t mark_streamed_stores(llvm::Function& item);

/// Makes each marked store bypass the caches if abi::CpuLaunch::streams says so and the address is aligned.
/// It leaves any function but the entry alone.
void stream_stores(llvm::Function& function);

}  // namespace claro::compiler
