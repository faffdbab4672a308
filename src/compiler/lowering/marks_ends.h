#pragma once

#include <llvm/IR/Module.h>

namespace claro::compiler {

namespace mark {
/// void (), where a kernel returns.
constexpr llvm::StringLiteral kEnd = "__claro_mark_end";
}  // namespace mark

/// Keeps the line at which each kernel returns, which inlining loses.
void mark_ends(llvm::Module& module);

}  // namespace claro::compiler
