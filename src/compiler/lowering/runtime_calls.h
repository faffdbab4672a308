#pragma once

// For some operations LLVM's code generators call a C library or a compiler's support library. A GPU has neither.

#include <optional>
#include <string>

namespace llvm {
class Instruction;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// What about `instruction` no back end could compile even after `replace_runtime_calls`, as in "the type __bf16".
std::optional<std::string> unsupported_part(const llvm::Instruction& instruction, bool for_gpu);

/// Turns the maths of Clang's `__builtin_` functions into calls of OpenCL's built-ins, and conversions of integers with
/// more than 64 bits into arithmetic.
/// Expects: SPIR whose functions, but for the kernel, are internal.  Order: before the built-ins are linked.
void replace_runtime_calls(llvm::Module& module);

}  // namespace claro::compiler
