#pragma once

// Threads that update the same counters spend their time on passing cache lines to each other.

#include <vector>

#include "abi/cpu_kernel.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Finds the buffers that qualify as abi::CpuSums, and adds to the thread's own sums where the launch has them.
/// Expects: a simplified item function, whose buffers do not overlap.
std::vector<abi::CpuSums> keep_sums_per_thread(llvm::Function& item);

/// A relaxed minimum, maximum, `and` or `or` whose result is ignored first looks whether it would change anything.
/// Order: after widening, where the added load no longer looks like waiting.
void skip_idle_updates(llvm::Function& function);

}  // namespace claro::compiler
