#pragma once

#include "rules/kernel.h"
#include "runtime/kernel.h"

namespace claro::api {

inline cl_kernel_arg_access_qualifier access_of(const abi::ArgumentInfo& argument) {
  // In ArgumentAccess's order.
  static constexpr cl_kernel_arg_access_qualifier kAccess[] = {
      CL_KERNEL_ARG_ACCESS_NONE, CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
      CL_KERNEL_ARG_ACCESS_READ_WRITE};
  return kAccess[static_cast<size_t>(argument.access)];
}

/// `index` is in range.
inline rules::ArgumentFacts facts_of_argument(const runtime::Kernel& kernel, cl_uint index) {
  using enum rules::ArgumentKind;
  // In abi::ArgumentKind's order.
  static constexpr rules::ArgumentKind kKinds[] = {value, buffer, buffer, local, pipe, queue, image, sampler};
  const abi::ArgumentInfo& argument = kernel.info().arguments[index];
  return {
      kernel.info().name,  index,        argument.name, argument.type_name, kKinds[static_cast<size_t>(argument.kind)],
      access_of(argument), argument.size};
}

/// A kernel on a device that its program is built for.
struct BuiltKernel {
  [[nodiscard]] runtime::Size3 required_size() const {
    const auto [x, y, z] = built.info->required_group_size;
    return {x, y, z};
  }
  /// CL_KERNEL_LOCAL_MEM_SIZE
  [[nodiscard]] cl_ulong local_bytes() const { return kernel.local_bytes(device); }

  const runtime::Kernel& kernel;
  const runtime::Device& device;
  const runtime::Kernel::OnDevice& built;
};

/// `device` may be null if the program has only one.
BuiltKernel unwrap_built(cl_kernel handle, cl_device_id device);

clSetKernelArgMemPointerINTEL_fn set_pointer_extension();

}  // namespace claro::api
