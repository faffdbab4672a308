#pragma once

// The types and values that ids stand for.

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Value.h>

#include "compiler/spirv/instruction.h"

namespace claro::compiler::spirv {

struct TypeDefinition {
  llvm::Type* type = nullptr;
  Id pointee = 0;             ///< of a pointer; 0 while it is only announced
  uint64_t scalars = 1;       ///< how many it is made of
  unsigned depth = 0;         ///< of nested arrays and structs
  bool holds_handle = false;  ///< such as an image or an event
};

struct ValueDefinition {
  /// Of a constant that only a call can make, such as a sampler, the argument of that call or a null.
  llvm::Value* value = nullptr;
  Id type = 0;
  llvm::StringRef maker;  ///< the built-in of that call
};

class Definitions {
 public:
  void define(Id id, const TypeDefinition& type) { types_[id] = type; }
  void define(Id id, const ValueDefinition& value) { (in_function_ ? locals_ : globals_)[id] = value; }

  /// Until the function is left, what is defined is its own.
  void enter_function() { in_function_ = true; }
  void leave_function() {
    in_function_ = false;
    locals_.clear();
  }

  [[nodiscard]] bool is_type(Id id) const { return types_.contains(id); }
  [[nodiscard]] TypeDefinition type(Id id) const {
    if (!is_type(id)) fail('%', id, " is no type that is defined before this");
    return types_.at(id);
  }

  /// Its value is null if there is none.
  [[nodiscard]] ValueDefinition find_value(Id id) const { return locals_.lookup_or(id, globals_.lookup(id)); }
  [[nodiscard]] ValueDefinition value(Id id) const {
    const ValueDefinition found = find_value(id);
    if (!found.value) fail('%', id, " is no value that is defined before this");
    return found;
  }

 private:
  llvm::DenseMap<Id, TypeDefinition> types_;
  llvm::DenseMap<Id, ValueDefinition> globals_, locals_;
  bool in_function_ = false;
};

}  // namespace claro::compiler::spirv
