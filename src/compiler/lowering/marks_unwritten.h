#pragma once

#include <llvm/IR/Instructions.h>

namespace claro::compiler {

namespace mark {
/// T (i32 number, i1 is_data): a zero that stands for what a private variable holds until it is set. `is_data` if no
/// part of it is padding. The call's kName attribute names the variable, and the function's name ends in the type.
constexpr llvm::StringLiteral kUnwritten = "__claro_unset";
}  // namespace mark

/// Puts marks in place of the zeros that `fills` give variables. Each is a store or a memset from zero_variables.
void mark_unwritten_variables(llvm::ArrayRef<llvm::Instruction*> fills);

}  // namespace claro::compiler
