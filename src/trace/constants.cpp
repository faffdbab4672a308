#include "trace/constants.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <vector>

#include "support/text.h"

namespace claro::trace {
namespace {

struct Constant {
  uint64_t value;
  std::string_view name;
};

/// The core's come first, and win where an extension has the same value.
constexpr Constant kConstants[] = {
#include "constants.inc"
};

/// Smaller values are flags, or mean something else for each type.
constexpr uint64_t kFirstEnumerated = 0x900;

}  // namespace

std::string_view constant_name(uint64_t value) {
  static const auto& names = *[] {
    auto* map = new std::unordered_map<uint64_t, std::string_view>;
    for (const Constant& constant : kConstants)
      if (constant.value >= kFirstEnumerated) map->emplace(constant.value, constant.name);
    return map;
  }();
  const auto found = names.find(value);
  return found == names.end() ? std::string_view() : found->second;
}

std::string flag_names(uint64_t flags, std::string_view prefix) {
  const auto named = [&](uint64_t bits) {
    return std::ranges::find_if(
        kConstants, [&](const Constant& each) { return each.value == bits && each.name.starts_with(prefix); });
  };
  if (flags == UINT32_MAX && named(flags) != std::end(kConstants)) return std::string(named(flags)->name);
  std::vector<std::string> names;
  for (uint64_t left = flags; left != 0; left &= left - 1) {
    const Constant* flag = named(uint64_t{1} << std::countr_zero(left));
    if (flag == std::end(kConstants)) continue;
    names.emplace_back(flag->name);
    flags &= ~flag->value;
  }
  if (flags != 0 || names.empty()) names.push_back(flags != 0 ? hex(flags) : "0");
  return join(names, " | ");
}

uint64_t command_type(std::string_view command) {
  const std::string wanted = lower_case(cat("CLCOMMAND", command.substr(0, command.find("WithWaitList"))));
  for (const Constant& constant : kConstants) {
    std::string name = lower_case(constant.name);
    std::erase(name, '_');
    if (name == wanted) return constant.value;
  }
  return 0;
}

}  // namespace claro::trace
