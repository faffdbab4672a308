#pragma once

#include <optional>
#include <string>

#include "differential/runner/launch.h"

namespace claro::differential {

/// The launch of `program`, with its buffers laid out in one block of memory.
Launch make_launch(const Program& program);

/// The first place where `memory`, as a launch left it, is not what the reference expects. Rounded values may be any.
std::optional<std::string> wrong_result(const Program& program, const std::vector<ExpectedBuffer>& buffers,
                                        const Bytes& memory);

/// The first rounded value whose bits differ between two launches. All NaNs count as equal.
std::optional<std::string> different_bits(const Program& program, const Bytes& memory, const Bytes& other);

}  // namespace claro::differential
