#include "support/words.h"

#include <optional>

namespace claro {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// The length of the C character constant that starts `text`, or 0.
size_t character_constant_length(std::string_view text) {
  if (text.size() < 3 || text[0] != '\'') return 0;
  if (text[1] != '\\') return text[2] == '\'' ? 3 : 0;
  const size_t close = text.find('\'', 3);
  return close == std::string_view::npos ? 0 : close + 1;
}

/// Takes one word from the front of `text`, much as a shell would. A character constant in a macro's value keeps its
/// quotes, and an apostrophe without a partner is a plain character. Empty if a double quote is left open.
std::optional<std::string> take_word(std::string_view& text) {
  std::string word;
  char open_quote = 0;
  while (!text.empty() && (open_quote != 0 || !is_space(text[0]))) {
    const char c = text[0];
    const bool in_value = open_quote == 0 && word.find('=') != std::string::npos;
    size_t taken = 1;
    if (in_value && character_constant_length(text) != 0) {
      taken = character_constant_length(text);
      word += text.substr(0, taken);
    } else if (c == '\\' && text.size() > 1 && (text[1] == '"' || (open_quote == 0 && text[1] == ' '))) {
      word += text[taken++];
    } else if (open_quote != 0 && c == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (c == '"' || (c == '\'' && text.find(c, 1) != std::string_view::npos))) {
      open_quote = c;
    } else {
      word += c;
    }
    text.remove_prefix(taken);
  }
  if (open_quote != 0) return std::nullopt;
  return word;
}

}  // namespace

SplitText split_words(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    if (is_space(text[0])) {
      text.remove_prefix(1);
      continue;
    }
    const std::string_view start = text;
    std::optional<std::string> word = take_word(text);
    if (!word) return {std::move(words), std::string(start)};
    words.push_back(std::move(*word));
  }
  return {std::move(words)};
}

}  // namespace claro
