#pragma once

#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {

/// OpVariable outside a function, and in one.
void read_program_variable(Operation& in);
void read_private_variable(Operation& in);

/// From the decorations of `id`.
llvm::MaybeAlign alignment_of(const Translation& translation, Id id);
/// Fails unless `bytes` is a power of two.
llvm::Align checked_alignment(uint64_t bytes);

/// As a plain store, but a Boolean takes a byte and a large constant is copied.
void store(Translation& translation, const TypeDefinition& contents, Value* value, Value* address,
           llvm::MaybeAlign alignment, bool is_volatile);

}  // namespace claro::compiler::spirv
