#pragma once

// The runtime's side of claro-compiler.

#include "abi/compiler_process.h"

namespace claro::runtime {

using abi::compiler_identity, abi::CompilerWork;

/// Answers from the cache, or else asks the compiler.
abi::Answer run_compiler(CompilerWork work);

}  // namespace claro::runtime
