#pragma once

// Names the kernel in which a process crashes.

#include "abi/kernel_fault.h"
#include "layer/explain/objects.h"

namespace claro::layer {

/// Call it before each launch. The first call installs signal handlers, which pass every signal on.
void watch_for_crash(cl_kernel kernel) noexcept;

/// Claro's driver knows for certain what a thread runs.
void ask_about_crashes(abi::RunningKernelFunction running_kernel);

}  // namespace claro::layer
