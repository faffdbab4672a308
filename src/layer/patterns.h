#pragma once

// The patterns with which users choose kernels and calls. They are as a shell has them.

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace claro::layer {

inline bool matches(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

inline bool matches_any(const std::vector<std::string>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern, name); });
}

/// A filter without patterns keeps every name.
inline bool filter_keeps(const std::vector<std::string>& patterns, std::string_view name) {
  return patterns.empty() || matches_any(patterns, name);
}

}  // namespace claro::layer
