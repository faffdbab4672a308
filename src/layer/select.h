#pragma once

#include <string>

#include "layer/call.h"

namespace claro::layer {

/// A table through which the best device that matches `selector`, and its platform, are the only ones. If none
/// matches, the user is told and there is no platform. Call it once.
const Dispatch& show_one_device(const Dispatch& next, const std::string& selector);

/// A table that lists no platform twice, as PyOpenCL's loader would if its own folder has a driver that `claro run`
/// added too. Call it once, and not along with `show_one_device`.
const Dispatch& show_each_platform_once(const Dispatch& next);

}  // namespace claro::layer
