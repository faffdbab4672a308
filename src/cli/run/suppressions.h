#pragma once

// The findings that a user does not want to hear of.

#include <optional>
#include <string>
#include <vector>

#include "cli/run/symbols.h"

namespace claro::cli {

struct Suppression {
  enum class Field : uint8_t { kernel, text, call, function, file };

  struct Condition {
    Field field;
    std::string pattern;
  };

  /// `frames` are all of the finding's, wrappers too.
  [[nodiscard]] bool matches(const layer::Finding& finding, const Callers& frames) const;

  std::string rule;  ///< a pattern
  std::vector<Condition> conditions;
  std::string place;   ///< "FILE:LINE"
  std::string reason;  ///< the comment above it
};

/// Throws UsageError, with the line and the cause.
std::vector<Suppression> read_suppressions(const std::string& path);

/// The file of those that come with Claro.
std::string shipped_suppressions_path();

/// Whether `pattern` names the kernel, or the one whose block it is.
bool names_kernel(const std::string& pattern, const std::string& kernel);

}  // namespace claro::cli
