#pragma once

// How OpenCL's memory model becomes PTX's.

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

constexpr unsigned kGeneric = 0, kGlobal = 1, kShared = 3;
constexpr llvm::Align kWidestAccess = llvm::Align::Constant<16>();

/// SPIR's numbers mean other things to NVPTX. Private pointers become generic ones, and `constant` memory becomes
/// global memory whose loads are invariant, so that it has no limit of its own. Expects: SPIR's address spaces.
/// Guarantees: only the three above.
void renumber_address_spaces(llvm::Module& module);

/// On a parameter that points to an image's descriptor, and so stands for its pixels.
constexpr llvm::StringLiteral kImageAttribute = "claro-image";

/// A load that nothing in the launch can change may pass stores and barriers, and goes through the read-only cache.
/// Expects: `kernel` has no calls left to inline, and its pointer arguments do not overlap.
/// Guarantees: if every write can be traced, the plain loads through the other arguments are invariant.
void mark_read_only_loads(llvm::Function& kernel);
/// For the same launches. Unlike `restrict`, this lets no access pass a barrier.
void mark_separate_accesses(llvm::Function& kernel);

/// PTX converts a null pointer to or from shared memory like any address. Order: after address spaces are inferred.
void preserve_null_pointers(llvm::Function& function);

/// The host never shares memory with a running kernel, so no atomic need reach further than the GPU, and none on
/// shared memory further than the block. LLVM ignores the ordering of a read-modify-write, so those get fences.
/// Order: after address spaces are inferred.
void scope_atomics(llvm::Function& function);
/// For a kernel whose groups the driver may spread over several blocks. Order: before `scope_atomics`.
void widen_group_scopes(llvm::Function& function);

}  // namespace claro::compiler::nvptx
