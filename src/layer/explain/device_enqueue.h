#pragma once

// Device-side enqueue goes wrong without any call failing: the children just do not run, or the kernel faults.

#include "layer/explain/objects.h"

namespace claro::layer {

void examine_default_queue(const CallInfo& call, cl_command_queue queue, cl_kernel kernel, KernelState& state) noexcept;

/// Warns before the launch of a kernel that will ask for a default device queue and find none.
inline void check_default_queue(const CallInfo& call, cl_command_queue queue, cl_kernel kernel) {
  KernelState* state = objects::kernel_state(kernel);
  if (!state) return;
  if (const bool* asks = state->asks_for_default_queue.peek(); !asks || *asks) [[unlikely]]
    examine_default_queue(call, queue, kernel, *state);
}

/// Passes on what Claro's driver has refused a kernel, unless the user was warned of it beforehand.
void report_kernel_side(const rules::Failure& failure);

/// A built-in of device-side enqueue that the program's source calls, if `device` lacks the feature; or else nothing.
std::string_view unsupported_enqueue_builtin(cl_program program, cl_device_id device);

}  // namespace claro::layer
