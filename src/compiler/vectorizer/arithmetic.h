#pragma once

// Operations whose plain vector form is unsafe or slow.

#include <optional>

#include "compiler/vectorizer/value_forms.h"

namespace claro::compiler {

/// Integer division or remainder that never traps in an idle lane, and uses the floating-point divider where it can.
llvm::Value* widen_division(llvm::Instruction::BinaryOps opcode, llvm::Value* dividend, llvm::Value* divisor,
                            WideBuilder& builder);

/// A 64-bit `id < bound` or its kin as one scalar subtraction and a 32-bit comparison; null for other comparisons.
llvm::Value* widen_bounds_check(llvm::ICmpInst& comparison, ValueForms& forms, WideBuilder& builder);

/// An atomic operation on a uniform address as a single one for all lanes, where that is possible.
std::optional<Wide> combine_atomics(llvm::AtomicRMWInst& atomic, ValueForms& forms, WideBuilder& builder);

}  // namespace claro::compiler
