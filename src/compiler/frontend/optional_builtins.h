#pragma once

#include <string_view>
#include <vector>

namespace claro::compiler {

/// The extensions and optional features that a built-in function or constant belongs to.
std::vector<std::string_view> features_of_builtin(std::string_view name);

}  // namespace claro::compiler
