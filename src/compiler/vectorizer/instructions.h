#pragma once

#include "compiler/vectorizer/value_forms.h"

namespace claro::compiler {

/// Emits `instruction`, which is neither a phi nor a terminator, for the active lanes and records its forms.
void widen_instruction(llvm::Instruction& instruction, ValueForms& forms, WideBuilder& builder);

bool is_prefetch(const llvm::Value& value);

/// Whether it is a call that only has a scalar form, and so runs once for each lane.
bool is_scalar_call(const llvm::Instruction& instruction);

}  // namespace claro::compiler
