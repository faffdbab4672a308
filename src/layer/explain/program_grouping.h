#pragma once

// Whether a program may depend on its grouping, for --fix. A binary has no source to read, so the answer is stored when
// the application takes the binary, for the run that loads it.

#include <optional>
#include <string>

#include "layer/call.h"

namespace claro::layer {

/// As `find_grouping_obstacle`.
std::optional<std::string> grouping_obstacle_of(cl_program program);

/// A table that stores and finds those answers. The drivers' versions change, so that an application which caches
/// binaries builds each from source once more. It belongs beneath the explainer. Call it once.
const Dispatch& follow_binaries(const Dispatch& next);

}  // namespace claro::layer
