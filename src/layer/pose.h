#pragma once

#include <CL/cl_icd.h>

#include <string>

namespace claro::layer {

/// Makes a CPU device pass for the type that the program last asked for. If `selector` names a type, it has just that
/// one.
const cl_icd_dispatch& pose_as_any_type(const cl_icd_dispatch& next, const std::string& selector);

}  // namespace claro::layer
