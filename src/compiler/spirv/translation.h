#pragma once

// What is known of a module while it becomes LLVM's.

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/primitives.h"
#include "compiler/spirv/annotations.h"
#include "compiler/spirv/builtin_calls.h"
#include "compiler/spirv/definitions.h"

namespace claro::compiler::spirv {

/// What the build options ask.
struct Settings {
  llvm::FastMathFlags relaxations;
  bool rounds_division = false;  ///< and square roots, correctly
  bool uniform_groups_only = false;
  bool keeps_source = false;  ///< and the names of variables
};

/// A variable that stands for a built-in such as GlobalInvocationId, until `lower_builtin_variables`.
struct BuiltinVariable {
  const Instruction* instruction;
  llvm::GlobalVariable* variable;
  spv::BuiltIn meaning;
};

struct Translation {
  Translation(llvm::Module& target, const Settings& wanted)
      : module(target), settings(wanted), builder(target.getContext()), builtins(target, builder) {}

  [[nodiscard]] llvm::PointerType* pointer_type(abi::AddressSpace space) const {
    return llvm::PointerType::get(module.getContext(), static_cast<unsigned>(space));
  }

  /// A private variable of the function that the builder is in.
  [[nodiscard]] llvm::AllocaInst* variable(llvm::Type* type) const {
    llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
    return new llvm::AllocaInst(type, 0, nullptr, module.getDataLayout().getPrefTypeAlign(type), "", entry.begin());
  }
  /// A private variable that holds `value`.
  llvm::AllocaInst* spill(llvm::Value* value) {
    llvm::AllocaInst* copy = variable(value->getType());
    builder.CreateStore(value, copy);
    return copy;
  }

  llvm::Module& module;
  const Settings settings;
  llvm::IRBuilder<> builder;
  BuiltinCalls builtins;
  Annotations annotations;
  Definitions definitions;

  std::vector<BuiltinVariable> builtin_variables;
  /// The sums and products that may be fused, unless a kernel that reaches them forbids it.
  std::vector<llvm::Instruction*> fusible;
  /// The functions that are enqueued as blocks. A module lists them as entry points, but the host cannot launch them.
  llvm::DenseSet<const llvm::Function*> blocks;
};

}  // namespace claro::compiler::spirv
