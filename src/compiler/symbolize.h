#pragma once

// `claro run` reads a program's debugging information through this program, which has LLVM's reader.

namespace claro::compiler {

/// Prints two lines for each function at a hexadecimal `address` of `file`, from the innermost inlined one outwards:
/// its mangled name, and "FILE:LINE". What is unknown is empty or 0. Returns the exit status.
int symbolize(const char* file, const char* address);

}  // namespace claro::compiler
