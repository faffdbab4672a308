// Without #include and ##, the preprocessor can only drop, repeat and reorder the tokens that are written. So it is
// enough to look at each of those, and to give up on whatever could be read in more than one way.

#include "layer/explain/grouping.h"

#include <algorithm>
#include <array>
#include <utility>

#include "layer/explain/source_text.h"
#include "support/text.h"

namespace claro::layer {
namespace {

using Obstacle = std::optional<std::string>;
constexpr size_t kNowhere = std::string_view::npos;

constexpr std::string_view kSuspectWords[] = {"local", "asm", "volatile", "to_local", "address_space"};
constexpr std::string_view kSuspectParts[] = {"get_local", "get_group",  "num_groups", "enqueue", "work_group",
                                              "sub_group", "wait_group", "barrier",    "fence",   "ndrange"};
/// Vendors' built-ins, and the compiler's own names.
constexpr std::string_view kSuspectPrefixes[] = {"_", "intel_", "amd_", "arm_", "qcom_", "img_", "pocl_", "llvm_"};
constexpr std::string_view kHarmlessWords[] = {"__kernel",
                                               "__global",
                                               "__constant",
                                               "__private",
                                               "__generic",
                                               "__read_only",
                                               "__write_only",
                                               "__read_write",
                                               "__restrict",
                                               "__restrict__",
                                               "__inline",
                                               "__inline__",
                                               "__attribute__",
                                               "__const",
                                               "__OPENCL_VERSION__",
                                               "__OPENCL_C_VERSION__",
                                               "__ENDIAN_LITTLE__",
                                               "__IMAGE_SUPPORT__",
                                               "__FAST_RELAXED_MATH__",
                                               "work_group_size_hint"};
constexpr std::string_view kIncluding[] = {"include", "include_next", "import", "embed"};
constexpr std::string_view kRawDirectives[] = {"warning", "error", "pragma"};

bool is_among(std::string_view word, const auto& words) { return std::ranges::count(words, word) > 0; }

Obstacle judge_word(std::string_view word) {
  if (is_among(word, kIncluding)) return "it includes a file, which cannot be checked";
  if (is_among(word, kHarmlessWords)) return std::nullopt;
  if (is_among(word, kSuspectWords) ||
      std::ranges::any_of(kSuspectParts, [&](std::string_view part) { return word.find(part) != kNowhere; }) ||
      std::ranges::any_of(kSuspectPrefixes, [&](std::string_view prefix) { return word.starts_with(prefix); }))
    return cat("it uses '", word, "'");
  return std::nullopt;
}

Obstacle judge_text(std::string_view written) {
  if (written.find("??") != kNowhere) return "it may use trigraphs, which could hide anything";
  const std::string spliced = splice_lines(written);
  for (std::string_view rest = spliced; !rest.empty();) {
    size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      length = rest.find("*/", 2);
      if (length != kNowhere) length += 2;
    } else if (rest[0] == '"' || rest[0] == '\'') {
      length = literal_length(rest);
    } else if (rest.starts_with("##") || rest.starts_with("%:")) {
      return "it pastes tokens, which could spell anything";
    } else if (is_word_character(rest[0])) {
      length = std::ranges::find_if_not(rest, is_word_character) - rest.begin();
      if (Obstacle obstacle = judge_word(rest.substr(0, length))) return obstacle;
      if (is_among(rest.substr(0, length), kRawDirectives) &&
          rest.substr(0, rest.find_first_of("\r\n")).find("/*") != kNowhere)
        return "it has a comment in a line that compilers may read as plain text";
    } else if (rest[0] == '\\' || rest[0] == '$' || static_cast<unsigned char>(rest[0]) > '~') {
      return "it has a character that compilers read in different ways";
    }
    if (length == kNowhere) return "it has a quote or comment that is not closed";
    rest.remove_prefix(length);
  }
  return std::nullopt;
}

Obstacle judge_options(std::string_view options) {
  constexpr std::string_view kBlanks = " \t\r\n\f\v";
  if (options.find_first_of("\"'\\") != kNowhere)
    return "its options have quotes, which drivers read in different ways";
  std::string_view awaiting;  // an option whose value is the next word
  for (size_t start = 0; (start = options.find_first_not_of(kBlanks, start)) != kNowhere;) {
    std::string_view word = options.substr(start, options.find_first_of(kBlanks, start) - start);
    start += word.size();
    std::string_view option = std::exchange(awaiting, {});
    if (option.empty() && is_among(word.substr(0, 2), std::array<std::string_view, 3>{"-D", "-U", "-I"})) {
      option = word.substr(0, 2);
      word.remove_prefix(2);
      if (word.empty()) awaiting = option;
    }
    if (option == "-D")
      if (Obstacle obstacle = judge_text(word)) return obstacle;
    const bool standard = word == "-w" || word == "-Werror" || word == "-g" || word.starts_with("-cl-");
    if (option.empty() && (!standard || word.find("++") != kNowhere)) return cat("it is built with '", word, "'");
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_grouping_obstacle(std::string_view source, std::string_view options) {
  if (source.empty()) return "its source is not available";
  if (Obstacle obstacle = judge_options(options)) return obstacle;
  return judge_text(source);
}

}  // namespace claro::layer
