#pragma once

// SPIR-V for tests, from Khronos's assembler and from Clang. Each throws if its tool fails.

#include <string>
#include <string_view>

namespace claro::test {

/// The text of a file in this folder.
std::string sample(std::string_view name);

std::string assemble(std::string_view text);
std::string compile_to_spirv(std::string_view source, std::string_view flags);

/// The parts of a module with the kernel `k(global uint* out)`, which stores `%r` in `out[%i]`.
///
/// They may use the types and variables of `frame.spvasm`. A name such as `%u7` is that constant as a `uint`; `%l7`
/// is a `ulong`, `%f7` a `float`, and `%um7` and `%fm7` are negative.
struct KernelText {
  std::string_view body, declarations, annotations, functions;
};

std::string assemble_kernel(const KernelText& text);

}  // namespace claro::test
