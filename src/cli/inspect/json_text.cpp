#include "cli/inspect/json_text.h"

#include <nlohmann/json.hpp>

#include "support/text.h"

namespace claro::cli::json {

std::string quote(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string object(const Members& members) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : members) pairs.push_back(cat(quote(key), " : ", value));
  return pairs.empty() ? "{ }" : cat("{ ", join(pairs, ", "), " }");
}

std::string array(const std::vector<std::string>& values) {
  return values.empty() ? "[ ]" : cat("[ ", join(values, ", "), " ]");
}

}  // namespace claro::cli::json
