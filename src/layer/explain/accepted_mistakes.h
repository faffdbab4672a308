#pragma once

// Mistakes that drivers take without a word, so that the program crashes or computes nothing later on.

#include "layer/explain/objects.h"
#include "rules/check/launches.h"

namespace claro::layer {

FindingId examine_unknown_value(cl_kernel kernel, cl_uint index, const void* value, SetArgument& argument) noexcept;

/// Warns before clSetKernelArg is given the host's address or data in place of a cl_mem. Returns the warning, if any.
inline FindingId warn_of_host_pointer(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_mem handle = size == sizeof(cl_mem) ? rules::handle_at<cl_mem>(value) : nullptr;
  if (!handle || objects::find(handle, ObjectType::memory)) return kNoFinding;
  KernelState* state = objects::kernel_state(kernel);
  if (!state || index >= state->arguments.size() || state->arguments[index].takes_any_value) return kNoFinding;
  return examine_unknown_value(kernel, index, handle, state->arguments[index]);
}

FindingId examine_wide_range(cl_kernel kernel, const rules::LaunchSizes& sizes) noexcept;

/// Warns before a launch whose sizes are ints, which make a range that is vast along x. Returns the warning, if any.
inline FindingId warn_of_misread_range(cl_kernel kernel, const rules::LaunchSizes& sizes) {
  if (sizes.dimensions >= 1 && sizes.dimensions <= 3 && sizes.global && sizes.global[0] > UINT32_MAX) [[unlikely]]
    return examine_wide_range(kernel, sizes);
  return kNoFinding;
}

}  // namespace claro::layer
