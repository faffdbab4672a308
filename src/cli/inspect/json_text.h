#pragma once

// JSON as text, because clinfo's format repeats keys within an object.

#include <string>
#include <utility>
#include <vector>

namespace claro::cli::json {

/// Keys, and values that are JSON already.
using Members = std::vector<std::pair<std::string, std::string>>;

/// Bytes that are not UTF-8 become U+FFFD.
std::string quote(const std::string& text);
std::string object(const Members& members);
std::string array(const std::vector<std::string>& values);

}  // namespace claro::cli::json
