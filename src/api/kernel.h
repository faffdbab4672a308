#pragma once

#include "rules/kernel.h"
#include "runtime/kernel.h"

namespace claro::api {

/// `index` is in range.
rules::ArgumentFacts facts_of_argument(const runtime::Kernel& kernel, cl_uint index);

/// A kernel on a device that its program is built for.
struct BuiltKernel {
  /// Throws if the program is not built for `target`.
  BuiltKernel(const runtime::Kernel& subject, const runtime::Device& target);

  [[nodiscard]] runtime::Size3 required_size() const;
  /// CL_KERNEL_LOCAL_MEM_SIZE
  [[nodiscard]] cl_ulong local_bytes() const;

  const runtime::Kernel& kernel;
  const runtime::Device& device;
  const runtime::Kernel::OnDevice& built;
};

/// `device` may be null if the program has only one.
BuiltKernel unwrap_built(cl_kernel handle, cl_device_id device);

}  // namespace claro::api
