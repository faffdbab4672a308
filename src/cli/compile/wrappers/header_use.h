#pragma once

#include <filesystem>

#include "abi/interface.h"

namespace claro::cli::compile {

/// How generated code gets along with a header that the host program may or may not include.
struct HeaderUse {
  std::string inclusion;  ///< directives that bring the header in, where that is sure to work
  std::string condition;  ///< for `#if`: the host has the header's own types
  bool is_undetectable;   ///< it may have them although the condition is false, so their names are not free
};

/// `keeps_names` says that the host can use the header's types under their own names.
HeaderUse plan_header_use(const abi::SharedHeader& header, bool keeps_names, const std::filesystem::path& folder);

}  // namespace claro::cli::compile
