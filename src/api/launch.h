#pragma once

#include <CL/cl_ext.h>

#include "abi/launch_observer.h"
#include "runtime/queue.h"

namespace claro::api {

/// That of a launch in `queue`, with the arguments that the kernel has now.
runtime::Work launch_work(runtime::Queue& queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                          const size_t* global, const size_t* local);

/// An abi::ObserveFunction.
void observe_launches(abi::LaunchObserver observer) noexcept;

clGetKernelSuggestedLocalWorkSizeKHR_fn suggested_size_extension();

}  // namespace claro::api
