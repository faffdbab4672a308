#pragma once

#include <optional>
#include <span>

#include "differential/reference/evaluator.h"

namespace claro::differential {

/// A work-item's part in a group function. Positions count within the sub-group or the work-group.
struct Participant {
  Component position = 0;
  Value value{};
  Component source = 0;  // the position, mask or distance that a broadcast or a shuffle is given
};

/// What `self` gets from a call by `all`, which are in order. Empty if the result is unspecified. Throws Undefined.
std::optional<Value> group_result(GroupFunction function, Type type, std::span<const Participant> all,
                                  const Participant& self);

}  // namespace claro::differential
