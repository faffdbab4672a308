#pragma once

// Finds a kernel's use of registers, which no OpenCL query gives.

#include <string_view>

#include "trace/format.h"

namespace claro::trace {

/// From the metadata note of an AMDGPU code object, of version 3 or later.
Resources read_amd_binary(std::string_view binary, std::string_view kernel);

/// From the log of a build with -cl-nv-verbose.
Resources read_nvidia_log(std::string_view log, std::string_view kernel);

}  // namespace claro::trace
