#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace claro::cli::inspect {

/// Puts platforms in the order in which a loader lists their keys, and the others after them. Returns how many it
/// lists.
template <class Platform>
size_t sort_as_listed(std::vector<Platform>& platforms, const std::vector<std::string>& keys) {
  auto rest = platforms.begin();
  for (const std::string& key : keys) {
    const auto found = std::ranges::find(rest, platforms.end(), key, &Platform::key);
    if (found != platforms.end()) std::rotate(rest++, found, found + 1);
  }
  return rest - platforms.begin();
}

}  // namespace claro::cli::inspect
