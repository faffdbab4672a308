#pragma once

#include <span>

#include "abi/checks.h"
#include "runtime/work.h"

namespace claro::cpu {

/// Whether it is certain that no two work-items of a launch touch the same byte at `places`. Most kernels write
/// `out[y * width + x]` alone, and then need no stamps. `range` is the launch's as the code walks it.
bool keeps_to_own_places(std::span<const abi::AccessPlace> places, const runtime::NdRange& range,
                         std::span<const std::byte> arguments);

}  // namespace claro::cpu
