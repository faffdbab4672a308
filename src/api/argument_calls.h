#pragma once

// The entry point of a call that sets a kernel's argument.

#include "api/entry.h"

namespace claro::api {

/// If the call fails unnoticed, the launch must not go ahead with the old value.
template <class Call, auto Act, class... Rest>
cl_int replace_argument(cl_kernel handle, cl_uint index, Rest... rest) noexcept {
  if (auto* kernel = try_unwrap<runtime::Kernel>(handle); kernel && index < kernel->info().arguments.size())
    kernel->unset(index);
  return Entry<Call, Act>::run(handle, index, rest...);
}

}  // namespace claro::api
