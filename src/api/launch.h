#pragma once

#include <CL/cl.h>

#include "abi/launch_observer.h"

namespace claro::api {

/// An abi::ObserveFunction.
void observe_launches(abi::LaunchObserver observer) noexcept;

/// clGetKernelSuggestedLocalWorkSizeKHR
cl_int get_suggested_local_size(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                const size_t* global, size_t* local) noexcept;

}  // namespace claro::api
