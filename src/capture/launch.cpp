#include "capture/launch.h"

#include <algorithm>

#include "support/text.h"

namespace claro::capture {

ElementType vector_type(Number number, uint32_t lanes) {
  return {uint64_t{bytes_of(number)} * (lanes == 3 ? 4 : lanes),
          {{.number = number, .count = lanes, .is_vector = lanes > 1}}};
}

ElementType element_type_named(std::string_view name) {
  if (name.ends_with('*')) name.remove_suffix(1);
  for (size_t index = 0; index < static_cast<size_t>(Number::pointer); ++index)
    for (const uint32_t lanes : {1, 2, 3, 4, 8, 16})
      if (name == cat(kNumberNames[index], lanes == 1 ? "" : cat(lanes)))
        return vector_type(static_cast<Number>(index), lanes);
  return {};
}

std::string Launch::name_of_argument(size_t index) const {
  return arguments[index].name.empty() ? cat("argument ", index) : arguments[index].name;
}

bool Launch::shares_storage(size_t memory) const {
  struct Place {
    size_t root;
    uint64_t start, end;
  };
  const auto place_of = [&](size_t index) {
    // Where an image lies is the driver's secret, so it stands for all of the buffer beneath it.
    while (memories[index].image && memories[index].parent) index = *memories[index].parent;
    const Memory& outer = memories[index];
    return Place{outer.parent.value_or(index), outer.origin, outer.origin + outer.bytes};
  };
  const Place own = place_of(memory);
  for (size_t index = 0; index < memories.size(); ++index) {
    if (index == memory || !memories[index].has_contents) continue;
    const Place other = place_of(index);
    if (other.root == own.root && std::max(own.start, other.start) < std::min(own.end, other.end)) return true;
  }
  return false;
}

}  // namespace claro::capture
