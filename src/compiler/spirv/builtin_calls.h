#pragma once

// Calls of the library's built-ins, by the symbols that Clang would use.

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

namespace claro::compiler::spirv {

/// SPIR-V's integers have no sign, but OpenCL C's overloads do.
enum class Sign : uint8_t { none, with };

/// A value, and what its type in OpenCL C has that its type in LLVM lacks.
struct Argument {
  Argument(llvm::Value* passed, Sign its_sign = Sign::none) : value(passed), sign(its_sign) {}

  static Argument pointer(llvm::Value* address, llvm::Type* pointee, Sign sign = Sign::none);
  static Argument const_pointer(llvm::Value* address, llvm::Type* pointee);
  static Argument enumeration(llvm::Value* value, llvm::StringRef type_name);

  llvm::Value* value;
  Sign sign;
  llvm::Type* pointee = nullptr;
  bool points_to_const = false;
  llvm::StringRef type_name;
};

/// "uint4". It fails unless `type` is one of OpenCL C's numbers or a vector of them.
std::string number_type_name(const llvm::Type& type, Sign sign);

/// Both calls fail unless the library has such a function.
class BuiltinCalls {
 public:
  BuiltinCalls(llvm::Module& module, llvm::IRBuilder<>& builder) : module_(module), builder_(builder) {}

  /// `handle` is the result's type if that is an event, a queue or the like.
  llvm::CallInst* call(const llvm::Twine& name, llvm::ArrayRef<Argument> arguments = {}, llvm::Type* handle = nullptr);
  llvm::CallInst* call_symbol(const llvm::Twine& symbol, llvm::ArrayRef<llvm::Value*> arguments = {},
                              llvm::Type* handle = nullptr);

  /// Fails if the library defines `symbol` with a type other than `type`.
  void check_import(llvm::StringRef symbol, const llvm::FunctionType& type);

 private:
  llvm::FunctionType* type_of(llvm::StringRef symbol);

  llvm::Module& module_;
  llvm::IRBuilder<>& builder_;
  llvm::StringMap<llvm::FunctionType*> types_;
};

}  // namespace claro::compiler::spirv
