#pragma once

// cl_intel_unified_shared_memory.

#include <CL/cl_ext.h>

#include <string_view>

#include "runtime/device.h"

namespace claro::api {

/// Of host, device and shared allocations.
cl_bitfield unified_memory_capabilities(const runtime::Device& device);

/// Null unless it is one of the extension's.
void* unified_memory_function(std::string_view name);

}  // namespace claro::api
