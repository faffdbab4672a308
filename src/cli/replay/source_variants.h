#pragma once

// Forms of a launch that may give other results only as another device may.

#include "cli/replay/views.h"

namespace claro::cli::replay {

// Each is empty if the program has no source that it would change.

/// No product is fused with a sum, and no option trades accuracy for speed.
std::optional<Launch> with_strict_arithmetic(const Launch& launch);

/// Each built-in that the specification lets err does so, upwards or downwards.
std::optional<Launch> with_erring_builtins(const Launch& launch, bool is_upwards);

}  // namespace claro::cli::replay
