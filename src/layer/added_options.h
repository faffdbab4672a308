#pragma once

#include <string>

#include "layer/call.h"

namespace claro::layer {

/// Puts `options` after the program's own in each build and compilation, and those that a linker takes in each link.
/// CL_PROGRAM_BUILD_OPTIONS leaves them out again.
const Dispatch& add_build_options(const Dispatch& next, const std::string& options);

}  // namespace claro::layer
