#pragma once

// The format strings of OpenCL C's printf.

#include <optional>
#include <string_view>
#include <vector>

namespace claro::abi {

/// %[flags][width][.precision][vN][length]specifier. The argument, not the vN, decides how many values are printed.
struct PrintfConversion {
  std::string_view flags;
  int width = 0;
  std::optional<int> precision;
  unsigned integer_bits = 32;  ///< from the length modifier
  char specifier = 0;
};

/// Plain text, or a conversion that takes one argument.
struct PrintfPiece {
  std::string_view text;
  std::optional<PrintfConversion> conversion;
};

/// The pieces point into `format`. A malformed conversion is plain text.
std::vector<PrintfPiece> parse_printf_format(std::string_view format);

}  // namespace claro::abi
