#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace claro::cli::doctor {

enum class Severity { error, warning, note };

struct Finding {
  Severity severity;
  std::string_view id;  ///< stable; docs/doctor.md lists them
  std::string subject, what, fix;
};

using Findings = std::vector<Finding>;

/// `text` as one word of a shell command.
inline std::string shell_word(const std::string& text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + '\'';
}

}  // namespace claro::cli::doctor
