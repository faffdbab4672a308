#include "cli/replay/option_text.h"

#include <algorithm>
#include <vector>

#include "abi/foreign_options.h"
#include "support/text.h"
#include "support/words.h"

namespace claro::cli::replay {
namespace {

using Words = std::vector<std::string>;

bool takes_value(std::string_view word) { return has_word("-D -U -I", word); }

/// Each option is one word with its value, and is spelt as OpenCL has it if it has a name there.
Words options_in(std::string_view text) {
  Words options;
  for (const std::string& word : split_words(text).words) {
    const abi::ForeignOption* foreign = abi::find_foreign_option(word);
    if (!options.empty() && takes_value(options.back()))
      options.back() += word;
    else
      options.emplace_back(foreign && foreign->for_clang.starts_with("-cl-") ? foreign->for_clang : word);
  }
  return options;
}

std::string quoted(std::string_view word) {
  std::string text;
  for (const char letter : word) text += letter == '"' ? "\\\"" : cat(letter);
  return word.find_first_of(" \t") == std::string_view::npos ? text : cat('"', text, '"');
}

/// The text is left as it is if nothing goes, since compilers differ in how they read quotes.
std::string without(std::string_view text, const auto& goes) {
  Words options = options_in(text);
  if (std::erase_if(options, goes) == 0) return std::string(text);
  for (std::string& option : options)
    option =
        takes_value(option.substr(0, 2)) ? cat(option.substr(0, 2), ' ', quoted(option.substr(2))) : quoted(option);
  return join(options, " ");
}

bool has_any(std::string_view text, std::string_view wanted) {
  return std::ranges::any_of(options_in(text), [&](const std::string& option) { return has_word(wanted, option); });
}

}  // namespace

std::string portable_options(std::string_view options) {
  return without(options, [](const std::string& option) {
    const bool is_vendors = option.starts_with("-cl-nv-") || abi::find_foreign_option(option);
    return !takes_value(option.substr(0, 2)) && (!option.starts_with("-cl-") || is_vendors);
  });
}

bool has_relaxed_math(std::string_view options) {
  return has_any(options, "-cl-fast-relaxed-math -cl-unsafe-math-optimizations");
}

bool has_finite_math(std::string_view options) {
  return has_any(options, "-cl-fast-relaxed-math -cl-finite-math-only");
}

std::string strict_options(std::string_view options) {
  return without(options, [](const std::string& option) {
    return has_word("-cl-fast-relaxed-math -cl-unsafe-math-optimizations -cl-mad-enable -ffp-contract=fast", option);
  });
}

std::string with_macro(std::string_view options, const std::string& definition) {
  const auto name_in = [](std::string_view option) { return option.substr(0, option.find('=')); };
  const std::string added = "-D" + definition;
  const std::string rest =
      without(options, [&](const std::string& option) { return name_in(option) == name_in(added); });
  return cat(rest, rest.empty() ? "" : " ", "-D ", quoted(definition));
}

}  // namespace claro::cli::replay
