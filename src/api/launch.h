#pragma once

#include <CL/cl_ext.h>

#include "abi/launch_observer.h"

namespace claro::api {

/// An abi::ObserveFunction.
void observe_launches(abi::LaunchObserver observer) noexcept;

clGetKernelSuggestedLocalWorkSizeKHR_fn suggested_size_extension();

}  // namespace claro::api
