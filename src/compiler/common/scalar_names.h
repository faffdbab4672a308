#pragma once

// OpenCL C's names for its numbers.

#include <string>

namespace claro::compiler {

inline std::string real_name(unsigned bits) { return bits == 16 ? "half" : bits == 32 ? "float" : "double"; }

inline std::string integer_name(unsigned bits, bool is_signed) {
  return std::string(is_signed ? "" : "u") + (bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long");
}

}  // namespace claro::compiler
