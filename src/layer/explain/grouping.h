#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace claro::layer {

/// Why the program's kernels might behave differently in work-groups of another size, as in "it uses 'barrier'".
/// Empty only if they cannot: no token that the compiler could see, under any macro or condition, has to do with
/// groups.
std::optional<std::string> find_grouping_obstacle(std::string_view source, std::string_view options);

}  // namespace claro::layer
