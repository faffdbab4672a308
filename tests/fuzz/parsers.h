#pragma once

// Claro's parsers, each with the properties that it must have on any input.

#include <string>
#include <string_view>
#include <vector>

namespace claro::test {

struct Parser {
  const char* name;
  /// Returns whether the input was accepted. Throws if a property does not hold.
  bool (*check)(std::string_view input);
  std::vector<std::string> seeds;  ///< inputs that it accepts
  int accepts_one_in = 20;  ///< of their mutations, at least; fewer where every part has a checksum or is required
};

const std::vector<Parser>& parsers();

}  // namespace claro::test
