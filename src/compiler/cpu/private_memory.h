#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Reserves `bytes` in each vector's part of the arena and returns their offset. The total is kept on the function.
uint64_t reserve_private_memory(llvm::Function& item, uint64_t bytes, llvm::Align alignment);
uint64_t private_memory_bytes(const llvm::Function& item);

/// Moves what is left of private variables to the arena, or to a recursive callee's frame, with a copy for each lane.
/// Where it sees every access to a variable it interleaves the copies, element by element, so that an index which is
/// the same in all lanes makes a plain vector access.
/// Expects: an item function and callees with their width chosen.  Guarantees: no alloca.
void place_private_variables(llvm::Function& item);

}  // namespace claro::compiler
