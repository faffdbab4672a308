#pragma once

#include <algorithm>

#include "support/text.h"

namespace claro {

/// Line number `line`, which is `text`, and a caret under it, as Clang shows them. Column 0 is the line's first word.
inline std::string excerpt(std::string_view text, unsigned line, unsigned column) {
  constexpr size_t kLeastGutter = 5;
  const std::string number = cat(line), gutter(std::max(number.size(), kLeastGutter), ' ');
  std::string indent(text.substr(0, column == 0 ? text.find_first_not_of(" \t\v\f") : column - 1));
  std::ranges::replace_if(indent, [](char character) { return character != '\t'; }, ' ');
  return cat(gutter.substr(number.size()), number, " | ", text, '\n', gutter, " | ", indent, "^\n");
}

}  // namespace claro
