#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace claro {

struct SplitText {
  std::vector<std::string> words;
  std::string unclosed;  ///< the rest of the text, from a word that leaves a double quote open
};

/// Splits a compiler's options at white space outside quotes.
SplitText split_words(std::string_view text);

}  // namespace claro
