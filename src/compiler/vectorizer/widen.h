#pragma once

#include "compiler/vectorizer/value_forms.h"

namespace claro::compiler {

enum class ActiveLanes {
  all,
  some,  ///< a mask with at least one lane set is the last parameter
};

/// Emits a call of a callee for the active lanes, and returns its result.
using CallWidener = llvm::function_ref<Wide(llvm::CallInst&, ValueForms&, WideBuilder&)>;

/// The same parameters, with a vector for each component of a varying one. The result is a struct of such vectors.
llvm::Function* declare_wide(llvm::Function& scalar, ActiveLanes lanes);

/// Makes `wide` run `scalar` for a vector of work-items at once. Idle lanes have no effect and cannot fault.
/// Expects: canonical control flow, no barrier, no alloca, and parameters marked as in annotations.h.
void define_wide(llvm::Function& wide, llvm::Function& scalar, const ShapeAnalysis& shapes, CallWidener widen_call);

}  // namespace claro::compiler
