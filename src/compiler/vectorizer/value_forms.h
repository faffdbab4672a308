#pragma once

#include "compiler/vectorizer/shape_analysis.h"
#include "compiler/vectorizer/wide_builder.h"

namespace claro::compiler {

/// Maps each value of the scalar function to its base, its vectors, or both. Whichever goes unused is deleted later.
class ValueForms {
 public:
  ValueForms(const ShapeAnalysis& shapes, WideBuilder& builder) : shapes_(shapes), builder_(builder) {}

  [[nodiscard]] Shape shape(const llvm::Value* value) const { return shapes_.of(value); }

  void set_base(const llvm::Value* value, llvm::Value* base) { bases_[value] = base; }
  void set_wide(const llvm::Value* value, Wide wide) { wides_[value] = std::move(wide); }

  [[nodiscard]] llvm::Value* base(llvm::Value* value) const {
    return llvm::isa<llvm::Instruction, llvm::Argument>(value) ? bases_.at(value) : value;
  }

  /// An exact value's vectors are made from its base, at the point of use.
  Wide wide(llvm::Value* value) {
    const Shape shape = shapes_.of(value);
    if (!shape.is_exact()) return wides_.at(value);
    return shape.is_uniform() ? builder_.broadcast(base(value)) : Wide{builder_.series(base(value), shape.stride)};
  }

  /// For a value of scalar type.
  llvm::Value* vector(llvm::Value* value) { return wide(value).front(); }

 private:
  const ShapeAnalysis& shapes_;
  WideBuilder& builder_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> bases_;
  llvm::DenseMap<const llvm::Value*, Wide> wides_;
};

}  // namespace claro::compiler
