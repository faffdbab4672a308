#pragma once

#include "compiler/cpu/checks/accesses.h"
#include "compiler/cpu/checks/provenance.h"

namespace claro::compiler {

/// The bytes that one step of the index is likely to stand for in the source.
uint64_t element_bytes_of(const MarkedAccess& access);

/// Emits the test of `access` against its object and the arrays within that, of its alignment and of its object's
/// state, and the report of a failure. Returns whether it may go ahead, which takes only that it is in bounds.
llvm::Value* check_bounds(const MarkedAccess& access, uint32_t site, Provenance& provenance, CheckBuilder& builder,
                          Tables& tables);

/// The same for a write to an image, which does nothing out of range anyway.
void check_image_write(llvm::CallInst& mark, CheckBuilder& builder, Tables& tables);

/// For a mark that claims only an alignment.
void check_alignment(llvm::CallInst& mark, Provenance& provenance, CheckBuilder& builder, Tables& tables);

}  // namespace claro::compiler
