#pragma once

#include <llvm/IR/Instructions.h>

namespace claro::compiler {

/// Some accesses move single elements, but need the alignment of a whole vector: `p->x`, vloada_half4 and their kin.
/// This puts the mark of an access of no bytes before each.
/// Order: before accesses are narrowed to their components.
void mark_vector_alignments(llvm::Module& module);

/// Whether the mark of an access is one of those.
bool claims_only_alignment(const llvm::CallInst& access);

}  // namespace claro::compiler
