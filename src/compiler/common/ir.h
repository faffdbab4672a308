#pragma once

// Small facts about IR that every stage needs.

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "abi/primitives.h"

namespace claro::compiler {

inline bool calls_primitive(const llvm::Instruction& instruction, std::string_view name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == llvm::StringRef(name);
}

inline bool is_barrier(const llvm::Instruction& instruction) {
  return calls_primitive(instruction, abi::primitive::kBarrier);
}

/// Whether the lanes of a sub-group take part in it together.
inline bool is_sub_group_operation(const llvm::Instruction& instruction) {
  using namespace abi::primitive;
  return calls_primitive(instruction, kShuffle) || calls_primitive(instruction, kBallot) ||
         calls_primitive(instruction, kSubGroupBarrier);
}

/// Of a function that stays a call. On a CPU it knows its work-item and runs for a vector of them, which the library's
/// `noinline` functions do not.
constexpr llvm::StringLiteral kCalleeAttribute = "claro-callee";

inline bool is_callee(const llvm::Function& function) { return function.hasFnAttribute(kCalleeAttribute); }

/// Of a function that was compiled with -cl-opt-disable.
constexpr llvm::StringLiteral kUnoptimizedAttribute = "claro-unoptimized";

/// Of the functions of a kernel whose work-items move in step on a CPU, as a warp's do.
constexpr llvm::StringLiteral kInStepAttribute = "claro-in-step";

/// Null unless `value` is a call of a callee.
inline llvm::Function* callee_in(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  llvm::Function* function = call ? call->getCalledFunction() : nullptr;
  return function && is_callee(*function) ? function : nullptr;
}

inline void mark_invariant(llvm::Instruction& load) {
  load.setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(load.getContext(), {}));
}

/// Its own parameters' `restrict`, and what inlining has made of its callees'.
inline void forget_restrict(llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) parameter.removeAttr(llvm::Attribute::NoAlias);
  for (llvm::Instruction& instruction : llvm::instructions(function))
    instruction.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
}

/// Declares a function that takes `arguments` and has effects, though none on memory that a kernel can reach.
inline llvm::Function* declare_opaque(llvm::Module& module, std::string_view name, llvm::Type* result,
                                      llvm::ArrayRef<llvm::Value*> arguments) {
  if (llvm::Function* declared = module.getFunction(name)) return declared;
  const auto types =
      llvm::to_vector(llvm::map_range(arguments, [](const llvm::Value* each) { return each->getType(); }));
  llvm::Function* function = llvm::Function::Create(llvm::FunctionType::get(result, types, false),
                                                    llvm::Function::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setOnlyAccessesInaccessibleMemory();
  return function;
}

struct MangledName {
  llvm::StringRef name, parameters;
};

/// "sin" and "f" for "_Z3sinf". A symbol that is not mangled is all name.
inline MangledName split_mangled(llvm::StringRef symbol) {
  llvm::StringRef rest = symbol;
  size_t length = 0;
  if (!rest.consume_front("_Z") || rest.consumeInteger(10, length)) return {symbol};
  return {rest.take_front(length), rest.substr(length)};
}

}  // namespace claro::compiler
