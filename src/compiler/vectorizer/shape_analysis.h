#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/common/ir.h"
#include "compiler/vectorizer/schedule.h"
#include "compiler/vectorizer/shape.h"

namespace claro::compiler {

/// Which work-items a shape compares.
enum class Scope {
  vector,
  steady_vector,  ///< one that has passed the test for `assumed`; see steady.h
  group,
  warp,  ///< a sub-group whose work-items do not move in step, in a kernel that still asks primitives for its ids
};

/// The shape of every value of a function in canonical form, and the schedule that follows from them.
class ShapeAnalysis {
 public:
  ShapeAnalysis(llvm::Function& function, unsigned width, Scope scope = Scope::vector);

  [[nodiscard]] Shape of(const llvm::Value* value) const;
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] unsigned width() const { return width_; }
  [[nodiscard]] llvm::ArrayRef<const llvm::Instruction*> assumed() const { return assumed_; }

 private:
  [[nodiscard]] Shape known(const llvm::Value* value) const;
  [[nodiscard]] Shape of_parameter(const llvm::Argument& parameter) const;
  [[nodiscard]] Shape of_phi(const llvm::PHINode& phi) const;
  [[nodiscard]] Shape of_load(const llvm::LoadInst& load) const;
  [[nodiscard]] Shape of_instruction(const llvm::Instruction& instruction) const;
  void assume_steadiness();
  bool lower_to(const llvm::Value& value, const Shape& shape);
  bool separate_iterations(Schedule::Position barrier);
  bool sweep();

  unsigned width_;
  Scope scope_;
  Schedule schedule_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::SmallVector<const llvm::Instruction*> assumed_;
  llvm::DenseMap<const llvm::Value*, Shape> tested_;
};

/// The function's annotation::kWidth.
unsigned width_of(const llvm::Function& function);

bool is_private_variable(const llvm::Value* pointer);

/// The one parameter or global variable that `pointer` points into, or null.
llvm::Value* object_of(llvm::Value* pointer);

}  // namespace claro::compiler
