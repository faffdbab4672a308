#pragma once

// The names and linkage of functions and program-scope variables.

#include "compiler/spirv/translation.h"

namespace claro::compiler::spirv {

[[nodiscard]] bool is_import(const Translation& translation, Id id);

/// Gives `global`, which is new and has no name, what the module says of `id`. Returns what `id` stands for: that, or
/// an earlier import of the same thing, in which case `global` is deleted.
llvm::GlobalObject& name_global(Translation& translation, llvm::GlobalObject& global, Id id);

/// Fails if the name is taken or cannot be used.
void give_public_name(llvm::GlobalObject& global, const std::string& name);

}  // namespace claro::compiler::spirv
