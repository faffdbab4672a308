#pragma once

// Turns return addresses into functions and lines, outside the program.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layer/protocol.h"

namespace claro::cli {

struct Caller {
  layer::CodeAddress address;
  std::string function, source;  ///< empty where symbols do not say
  uint64_t line = 0;
};

class Symbols {
 public:
  /// The innermost frame that is neither the loader's nor a C++ wrapper's.
  std::optional<Caller> caller(const std::vector<layer::CodeAddress>& stack);

 private:
  /// The functions at an address, from the innermost inlined one outwards. Their names are still mangled.
  const std::vector<Caller>& functions_at(const layer::CodeAddress& address);

  std::map<std::pair<std::string, uint64_t>, std::vector<Caller>> known_;
};

}  // namespace claro::cli
