#pragma once

#include "compiler/vectorizer/value_forms.h"

namespace claro::compiler {

/// What is known of a pointer before any code is made for it.
struct AddressPattern {
  AddressPattern(llvm::Value* pointer, const Shape& pointer_shape);

  Shape shape;
  llvm::Value* small_object = nullptr;  ///< what it points into, if 32-bit offsets reach all of that
  bool scratch = false;                 ///< see annotation::kScratch

  /// Whether active lanes are `shape.stride` apart for sure. An index that wrapped would put two of them 2^32 or more
  /// apart, and both cannot then lie in one small object.
  [[nodiscard]] bool has_certain_stride() const { return shape.is_exact() || (small_object && shape.exact_bits >= 32); }
};

/// The addresses that the lanes of one access use.
class Addresses : public AddressPattern {
 public:
  Addresses(llvm::Value* pointer, ValueForms& forms, WideBuilder& builder);

  /// The address that lane 0 has, or would have if it were active. Needs a certain stride.
  llvm::Value* first();

  struct StrideTest {
    llvm::Value *holds, *first;
  };
  /// Tests at run time whether the active lanes are `shape.stride` apart.
  StrideTest test_stride();

  /// One locator per lane: a 32-bit offset into a small object, else the address itself.
  llvm::Value* locators();
  /// Makes each lane's address as a scalar. An idle lane's is readable.
  std::function<llvm::Value*(unsigned lane)> readable_lanes();
  /// The address, or the vector of addresses, for a locator.
  llvm::Value* at(llvm::Value* locator);

 private:
  llvm::Value* object_base();
  llvm::Value* offset_of(llvm::Value* address);
  llvm::Value* offsets(llvm::Value* pointer);
  llvm::Value* low_words(llvm::Value* integer, unsigned depth);

  llvm::Value* pointer_;
  ValueForms& forms_;
  WideBuilder& builder_;
};

}  // namespace claro::compiler
