#pragma once

// cl_khr_command_buffer.

#include <string_view>

namespace claro::api {

/// Null unless it is one of the extension's.
void* command_buffer_function(std::string_view name);

}  // namespace claro::api
