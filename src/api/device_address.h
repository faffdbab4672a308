#pragma once

// cl_ext_buffer_device_address

#include <string_view>
#include <vector>

#include "runtime/buffer.h"

namespace claro::api {

/// One for each device of the context. Throws unless the buffer was created to have them.
std::vector<cl_ulong> device_addresses(const runtime::Buffer& buffer);

/// Null unless it is the extension's.
void* device_address_function(std::string_view name);

}  // namespace claro::api
