#pragma once

#include <optional>

#include "compiler/vectorizer/value_forms.h"

namespace claro::compiler {

/// What a value is where none of the `min` and `max` that it comes from has any effect.
struct Unclamped {
  Shape shape;
  llvm::Value* base = nullptr;
  llvm::Value* holds = nullptr;  ///< whether that is so for every lane
};

/// Works this out in scalar code, from the first and the last lane. Empty if the value lacks a base for another reason.
std::optional<Unclamped> unclamp(llvm::Value* value, ValueForms& forms, WideBuilder& builder);

}  // namespace claro::compiler
