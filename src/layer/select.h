#pragma once

#include <CL/cl_icd.h>

#include <string>

namespace claro::layer {

/// A table through which the best device that matches `selector`, and its platform, are the only ones. If none
/// matches, the user is told and there is no platform. Call it once.
const cl_icd_dispatch& show_one_device(const cl_icd_dispatch& next, const std::string& selector);

}  // namespace claro::layer
