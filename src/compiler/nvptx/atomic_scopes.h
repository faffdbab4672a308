#pragma once

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

/// The host never shares memory with a running kernel, so no atomic need reach further than the GPU, and none on
/// shared memory further than the block. LLVM ignores the ordering of a read-modify-write, so those get fences.
/// Order: after address spaces are inferred.
void scope_atomics(llvm::Function& function);
/// For a kernel whose groups the driver may spread over several blocks. Order: before `scope_atomics`.
void widen_group_scopes(llvm::Function& function);

}  // namespace claro::compiler::nvptx
