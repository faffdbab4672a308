#pragma once

// One instruction as it is read. LLVM takes operands of the wrong type without a word, so whatever hands one out here
// has checked it.

#include <optional>

#include "compiler/spirv/handle_types.h"
#include "compiler/spirv/translation.h"

namespace claro::compiler::spirv {

using llvm::Type;
using llvm::Value;

/// LLVM takes a value apart into its scalars, and its time grows with their square.
constexpr uint64_t kMostScalarsInValue = 4096;

/// A class of types.
struct Kind {
  const char* name;
  bool (*includes)(const Type*);
};

// Booleans count as integers. The plural includes vectors.
constexpr Kind kInteger{"an integer", [](const Type* type) { return type->isIntegerTy(); }};
constexpr Kind kIntegers{"an integer or a vector of them", [](const Type* type) { return type->isIntOrIntVectorTy(); }};
constexpr Kind kReals{"a real number or a vector of them", [](const Type* type) { return type->isFPOrFPVectorTy(); }};
constexpr Kind kBoolean{"a Boolean", [](const Type* type) { return type->isIntegerTy(1); }};
constexpr Kind kBooleans{"a Boolean or a vector of them", [](const Type* type) { return type->isIntOrIntVectorTy(1); }};
constexpr Kind kVector{"a vector", [](const Type* type) { return type->isVectorTy(); }};
constexpr Kind kPointer{"a pointer", [](const Type* type) { return type->isPointerTy(); }};
constexpr Kind kData{"a type that has a size", [](const Type* type) { return type->isSized(); }};
constexpr Kind kComposite{"a vector, an array or a struct", [](const Type* type) {
                            return type->isSized() && (type->isVectorTy() || type->isAggregateType());
                          }};

/// 1 for a scalar.
inline unsigned components_in(const Type* type) {
  return type->isVectorTy() ? llvm::cast<llvm::FixedVectorType>(type)->getNumElements() : 1;
}

/// 0 unless it is a composite.
inline uint64_t parts_in(const Type* type) {
  if (type->isStructTy()) return type->getStructNumElements();
  if (type->isArrayTy()) return type->getArrayNumElements();
  return type->isVectorTy() ? components_in(type) : 0;
}

inline Type* part_type(const Type* composite, uint64_t index) {
  return composite->getContainedType(composite->isStructTy() ? index : 0);
}

struct Pointer {
  Value* address;
  TypeDefinition target;

  /// Fails if it has no size.
  [[nodiscard]] Type* pointee() const;
};

class Operation : public Operands {
 public:
  Operation(Translation& whole, const Instruction& source);

  /// The result type.
  Type* result(const Kind& kind) const;
  Type* result(Handle kind) const;

  // Each of these takes the next operand.
  Value* value();
  Value* value(const Kind& kind);
  Value* value(Handle kind);
  Value* value(Type* wanted);
  /// With as many components as `like`.
  Value* value(const Kind& kind, const Type* like);
  /// A scalar of any width, which is given this one.
  Value* integer(unsigned bits);
  uint64_t constant();
  Pointer pointer();
  Value* pointer(abi::AddressSpace space);
  TypeDefinition type_operand();

  /// Of the next operand, a value, which stays the next.
  [[nodiscard]] TypeDefinition type_of_next() const;

  /// Operands until there are no more.
  llvm::SmallVector<Value*> values();

  [[nodiscard]] bool has(spv::Decoration decoration) const {
    return translation.annotations.has(heading.result, decoration);
  }

  llvm::CallInst* call(const llvm::Twine& builtin, llvm::ArrayRef<Argument> arguments = {}) {
    return translation.builtins.call(builtin, arguments);
  }

  /// Gives the result id its value, which must have the result type.
  void define(Value* value);

  Translation& translation;
  llvm::IRBuilder<>& builder;
  const Instruction& instruction;
  const Op opcode;
  const Heading heading;
  Type* const type;  ///< of the result; void without one

 private:
  Value* value_of(Id id);
};

/// What reading an instruction yields: nothing if its opcode is not of that family, and null if it has no value.
using Outcome = std::optional<Value*>;
inline constexpr Outcome kNoValue{nullptr};

}  // namespace claro::compiler::spirv
