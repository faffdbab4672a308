#pragma once

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

/// On a parameter that points to an image's descriptor, and so stands for its pixels.
constexpr llvm::StringLiteral kImageAttribute = "claro-image";

/// A load that nothing in the launch can change may pass stores and barriers, and goes through the read-only cache.
/// Expects: `kernel` has no calls left to inline, and its pointer arguments do not overlap.
/// Guarantees: if every write can be traced, the plain loads through the other arguments are invariant.
void mark_read_only_loads(llvm::Function& kernel);
/// For the same launches. Unlike `restrict`, this lets no access pass a barrier.
void mark_separate_accesses(llvm::Function& kernel);

/// What `pointer` may point into. An image's parameter stands for its pixels.
llvm::SmallVector<const llvm::Value*> objects_of(const llvm::Value* pointer);

}  // namespace claro::compiler::nvptx
