#pragma once

#include "compiler/spirv/functions.h"

namespace claro::compiler::spirv {

/// Makes a kernel of each entry point. As in Clang's output it only calls the function that has its code, which others
/// may call too. Order: after every body is read.
void create_kernels(Translation& translation, Lines& lines, std::span<const FunctionDefinition> functions);

}  // namespace claro::compiler::spirv
