#pragma once

#include <string_view>
#include <vector>

namespace claro {

/// The parts of `text` between the separators, the empty ones too. There is always one.
inline std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  return parts;
}

}  // namespace claro
