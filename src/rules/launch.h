#pragma once

// Rules for clEnqueueNDRangeKernel and its kin.

#include <array>
#include <span>
#include <vector>

#include "rules/failure.h"

namespace claro::rules {

Verdict dimensions_valid(std::string_view kernel, cl_uint dimensions);

struct LaunchFacts {
  std::string_view kernel;
  /// Each has work_dim elements, or none if it is NULL.
  std::span<const size_t> offset, global, local;

  std::array<size_t, 3> required_size;  ///< CL_KERNEL_COMPILE_WORK_GROUP_SIZE
  size_t kernel_group_limit;            ///< CL_KERNEL_WORK_GROUP_SIZE
  cl_ulong kernel_local_bytes;          ///< CL_KERNEL_LOCAL_MEM_SIZE
  bool uniform_only;

  size_t device_group_limit;          ///< CL_DEVICE_MAX_WORK_GROUP_SIZE
  std::array<size_t, 3> item_limits;  ///< CL_DEVICE_MAX_WORK_ITEM_SIZES
  cl_ulong device_local_bytes;        ///< CL_DEVICE_LOCAL_MEM_SIZE
};

/// The first rule that the launch's sizes break.
Verdict launch_valid(const LaunchFacts& launch);

/// A local size that keeps every limit and divides the range, as close to `local` as shrinking its longest side allows.
std::vector<size_t> nearest_valid(const LaunchFacts& launch, std::span<const size_t> local);

/// Drivers before OpenCL 3.0 do not take the local size from reqd_work_group_size.
Failure required_size_not_passed(const LaunchFacts& launch);

/// For a launch that is valid, and was refused for its local size. `true_limit` is what a trial found for the device.
Failure limit_false(const LaunchFacts& launch, std::optional<size_t> true_limit);

/// Since OpenCL 2.1 a launch may be empty, but no local size can be suggested for it.
Verdict range_not_empty(const LaunchFacts& launch);

struct NativeKernelFacts {
  bool has_function;
  const void* arguments;
  size_t bytes;
  cl_uint buffer_count;
  const cl_mem* buffers;
  const void* const* places;  ///< args_mem_loc
};
Verdict native_kernel_valid(const NativeKernelFacts& call);

}  // namespace claro::rules
