#pragma once

// Intel's calls with which the host reaches a program-scope variable. SYCL's device_global and OpenMP need them.

#include <string_view>

namespace claro::api {

/// Null unless it is one of them.
void* program_variable_function(std::string_view name);

}  // namespace claro::api
