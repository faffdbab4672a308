#pragma once

// cl_intel_unified_shared_memory, on devices that work in the host's memory. Its allocations are SVM with a label.

#include <CL/cl_ext.h>

#include <string_view>

#include "runtime/device.h"

namespace claro::api {

/// Of every kind of allocation.
cl_device_unified_shared_memory_capabilities_intel unified_memory_capabilities(const runtime::Device& device);

/// Null unless it is one of the extension's.
void* unified_memory_function(std::string_view name);

}  // namespace claro::api
