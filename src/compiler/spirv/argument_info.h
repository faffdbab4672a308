#pragma once

#include "compiler/spirv/functions.h"

namespace claro::compiler::spirv {

/// Gives `kernel` the metadata that clGetKernelArgInfo answers from. Where the module does not say what the source
/// called a type, the name is made from the type, and integers count as signed.
void describe_arguments(const Translation& translation, const FunctionDefinition& code, llvm::Function& kernel);

}  // namespace claro::compiler::spirv
