#pragma once

#include <deque>

#include "compiler/vectorizer/widen.h"

namespace claro::compiler {

/// Makes vector forms of functions, and of the callees that they need. A callee has a form for each pattern of what its
/// callers know about their arguments.
class VectorFunctions {
 public:
  /// As define_wide.
  llvm::Function* widen(llvm::Function& scalar, const ShapeAnalysis& shapes, ActiveLanes lanes);

  /// Defines the forms that have been called. `see` gets the scalar code of each.
  /// Expects of callees what define_wide does, apart from their control flow.
  void define_callees(llvm::function_ref<void(llvm::Function&, const ShapeAnalysis&)> see);

 private:
  /// How one argument is passed. A pointer into a small object goes as that object and an offset, so that the callee
  /// can do with 32 bits.
  struct Passing {
    llvm::Type* object = nullptr;
    bool is_scratch = false;
    llvm::Type* value = nullptr;    ///< the argument's or the offset's; null for the start of the object
    std::optional<int64_t> stride;  ///< empty if it varies
    bool is_aligned = false;

    bool operator==(const Passing&) const = default;
  };
  struct Pattern {
    llvm::SmallVector<Passing, 8> arguments;
    ActiveLanes lanes;

    bool operator==(const Pattern&) const = default;
  };
  struct Form {
    llvm::Function* callee;
    Pattern pattern;
    llvm::Function *scalar, *wide;
  };

  static Passing passing_of(llvm::Value* argument, const ValueForms& forms, unsigned width);
  /// One that serves both.
  static Pattern join(const llvm::Function& callee, Pattern pattern, const Pattern& other);
  const Form& form_for(llvm::Function& callee, Pattern pattern);
  Wide call(llvm::CallInst& call, ValueForms& forms, WideBuilder& builder);
  static void copy_body(const Form& form);

  std::deque<Form> forms_;
  llvm::DenseMap<const llvm::Function*, llvm::SmallVector<const Form*, 2>> by_callee_;
};

}  // namespace claro::compiler
