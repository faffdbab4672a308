#pragma once

// Calls of any driver that must succeed.

#include <stdexcept>
#include <string_view>

#include "claro/error.hpp"

namespace claro::rules {

struct CallFailed : std::runtime_error {
  CallFailed(std::string_view call, cl_int status)
      : std::runtime_error(std::string(call) + " returned " + code_name(status)), code(status) {}

  cl_int code;
};

inline void require_success(std::string_view call, cl_int status) {
  if (status != CL_SUCCESS) throw CallFailed(call, status);
}

/// Calls a function that ends in `errcode_ret`. Throws CallFailed.
auto create(std::string_view call, auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  const auto made = function(arguments..., &status);
  require_success(call, status);
  return made;
}

}  // namespace claro::rules
