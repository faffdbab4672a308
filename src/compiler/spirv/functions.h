#pragma once

#include "compiler/spirv/lines.h"
#include "compiler/spirv/translation.h"

namespace claro::compiler::spirv {

struct FunctionDefinition {
  struct Parameter {
    Id id, type;
  };

  Id id;
  llvm::Function* function;
  std::vector<Parameter> parameters;
  Instructions body;  ///< from the first OpLabel to OpFunctionEnd; empty for an import
};

/// `whole` goes from OpFunction to OpFunctionEnd.
FunctionDefinition declare_function(Translation& translation, Instructions whole);

/// Order: after every function is declared.
void read_body(Translation& translation, Lines& lines, const FunctionDefinition& definition);

/// With the attributes that Clang gives to every function.
llvm::Function& create_function(llvm::Module& module, llvm::FunctionType* type, llvm::CallingConv::ID convention);
llvm::CallInst* create_call(llvm::IRBuilder<>& builder, llvm::Function& callee, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace claro::compiler::spirv
