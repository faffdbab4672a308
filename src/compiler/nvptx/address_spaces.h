#pragma once

// How OpenCL's address spaces become PTX's.

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

constexpr unsigned kGeneric = 0, kGlobal = 1, kShared = 3, kStack = 5;
constexpr llvm::Align kWidestAccess = llvm::Align::Constant<16>();

/// SPIR's numbers mean other things to NVPTX. Private pointers become generic ones, and `constant` memory becomes
/// global memory whose loads are invariant, so that it has no limit of its own. Expects: SPIR's address spaces.
/// Guarantees: none but the first three above.
void renumber_address_spaces(llvm::Module& module);

/// PTX converts a null pointer to or from shared memory or the stack like any address. Order: after the code generator
/// has inferred address spaces, which makes such conversions and would undo an earlier guard.
void preserve_null_pointers(llvm::Function& function);

}  // namespace claro::compiler::nvptx
