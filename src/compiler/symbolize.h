#pragma once

// `claro run` reads a program's debugging information through this program, which has LLVM's reader.

#include <span>

namespace claro::compiler {

/// Prints two lines for each function at each hexadecimal address of `file`, from the innermost inlined one outwards:
/// its mangled name, and "FILE:LINE". What is unknown is empty or 0. Two empty lines end each address. Returns the exit
/// status.
int symbolize(const char* file, std::span<char* const> addresses);

}  // namespace claro::compiler
