#pragma once

// Options that OpenCL lacks, but that programs pass because one vendor's compiler takes them.

#include <cstdint>
#include <string_view>

namespace claro::abi {

struct ForeignOption {
  enum class Form : uint8_t { word, prefix, with_value };

  std::string_view name;
  Form form = Form::word;
  std::string_view for_clang;  ///< empty if Claro does so anyway, or if it only steers that vendor's tools
};

/// Null if `text` is none.
const ForeignOption* find_foreign_option(std::string_view text);

}  // namespace claro::abi
