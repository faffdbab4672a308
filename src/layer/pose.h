#pragma once

#include <string>

#include "layer/call.h"

namespace claro::layer {

/// Makes a CPU device pass for the type that the program last asked for. If `selector` names a type, it has just that
/// one.
const Dispatch& pose_as_any_type(const Dispatch& next, const std::string& selector);

}  // namespace claro::layer
