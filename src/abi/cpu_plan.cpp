#include "abi/cpu_plan.h"

#include <bit>
#include <charconv>
#include <vector>

#include "support/text.h"

namespace claro::abi {

std::optional<CpuPlan> CpuPlan::parse(std::string_view text) {
  CpuPlan plan;
  while (!text.empty()) {
    const std::string_view field = text.substr(0, text.find(',')), name = field.substr(0, field.find('='));
    text.remove_prefix(std::min(text.size(), field.size() + 1));
    if (name == field) return std::nullopt;
    uint8_t value = 0;
    const auto [end, error] = std::from_chars(field.begin() + name.size() + 1, field.end(), value);
    if (error != std::errc() || end != field.end()) return std::nullopt;
    if (name == "width" && std::has_single_bit(value))
      plan.width = value;
    else if (name == "axis" && value < 3)
      plan.axis = value;
    else if (name == "tiles" && value < 2)
      plan.tiles = value == 1;
    else if (name == "sized" && value < 2)
      plan.sized = value == 1;
    else
      return std::nullopt;
  }
  return plan;
}

std::string CpuPlan::text() const {
  std::vector<std::string> parts;
  if (width) parts.push_back(cat("width=", unsigned{*width}));
  if (axis) parts.push_back(cat("axis=", unsigned{*axis}));
  if (tiles) parts.push_back(cat("tiles=", *tiles ? 1 : 0));
  if (sized) parts.push_back(cat("sized=", *sized ? 1 : 0));
  return join(parts, ",");
}

}  // namespace claro::abi
