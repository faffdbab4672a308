#pragma once

// Builds and launches kernels, with failures in words.

#include "claro/device.hpp"
#include "claro/range.hpp"

namespace claro {
namespace detail {

inline void check(cl_int code, const std::string& what) {
  if (code != CL_SUCCESS) throw Error(code, what + " failed");
}

/// What drivers answer when a group is too large, whatever their limits said.
inline bool may_be_group_size(cl_int code) {
  return code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE || code == CL_OUT_OF_RESOURCES;
}

inline void size_local_arguments(const cl::Kernel& kernel, const RangeRequest& request, size_t group_size) {
  for (const LocalArgument& argument : request.local_arguments) {
    const size_t bytes = argument.bytes_per_item * group_size;
    if (const cl_int code = ::clSetKernelArg(kernel(), argument.index, bytes, nullptr)) {
      throw Error(code,
                  "argument " + std::to_string(argument.index) + " cannot be " + std::to_string(bytes) +
                      " bytes of local memory",
                  "list only `local` pointer arguments in local_arguments");
    }
  }
}

}  // namespace detail

/// Builds `source` for `device`. If that fails, the Error holds the build log.
inline cl::Program build(const cl::Context& context, const cl::Device& device, const std::string& source,
                         const std::string& options = "") {
  const char* text = source.c_str();
  cl_int code = CL_SUCCESS;
  cl::Program program(::clCreateProgramWithSource(context(), 1, &text, nullptr, &code));
  detail::check(code, "clCreateProgramWithSource");
  code = ::clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
  if (code == CL_SUCCESS) return program;
  const auto ask = [&](cl_program subject, auto... rest) {
    return ::clGetProgramBuildInfo(subject, device(), rest...);
  };
  throw Error(code, "the program does not build for '" + detail::name_of(device()) + "' with options '" + options +
                        "':\n" + detail::query_text(ask, program(), CL_PROGRAM_BUILD_LOG));
}

/// What the driver reports. The kernel's `local` arguments count as fixed, at the sizes that they are set to.
inline LaunchLimits launch_limits(const cl::Kernel& kernel, const cl::Device& device) {
  LaunchLimits limits{detail::query_text(::clGetKernelInfo, kernel(), CL_KERNEL_FUNCTION_NAME)};
  const std::string subject = " for kernel '" + limits.kernel + "' on '" + detail::name_of(device()) + "'";
  const auto of_device = [&](cl_device_info property, size_t bytes, void* value) {
    detail::check(::clGetDeviceInfo(device(), property, bytes, value, nullptr), "clGetDeviceInfo" + subject);
  };
  const auto of_kernel = [&](cl_kernel_work_group_info property, auto& value) {
    return ::clGetKernelWorkGroupInfo(kernel(), device(), property, sizeof value, &value, nullptr);
  };
  std::array<size_t, 32> item_sizes{};  // a device may have more than three dimensions
  of_device(CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_sizes, item_sizes.data());
  std::copy_n(item_sizes.begin(), 3, limits.item_sizes.begin());
  of_device(CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &limits.device_group_size);
  of_device(CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &limits.device_local_bytes);
  detail::check(of_kernel(CL_KERNEL_WORK_GROUP_SIZE, limits.kernel_group_size), "clGetKernelWorkGroupInfo" + subject);
  // A driver that withholds one of these still launches, and `launch` backs off if the plan was too bold.
  of_kernel(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, limits.required_size);
  of_kernel(CL_KERNEL_LOCAL_MEM_SIZE, limits.fixed_local_bytes);
  of_kernel(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, limits.preferred_multiple);
  return limits;
}

/// A valid range for `kernel` on `device`. It sets the request's `local` arguments to the sizes that go with it.
inline Range plan_range(const cl::Kernel& kernel, const cl::Device& device, const RangeRequest& request) {
  detail::size_local_arguments(kernel, request, 1);
  LaunchLimits limits = launch_limits(kernel, device);
  for (const LocalArgument& argument : request.local_arguments)
    limits.fixed_local_bytes -= std::min<cl_ulong>(limits.fixed_local_bytes, argument.bytes_per_item);
  const Range range = plan_range(request, limits);
  detail::size_local_arguments(kernel, request, range.group_size());
  return range;
}

struct Launch {
  Range range;
  cl::Event event;
};

/// Plans a range and enqueues `kernel`, whose other arguments are set. If the driver refuses a group that its own
/// limits allow, this tells `notify` and tries one of half the size.
inline Launch launch(const cl::CommandQueue& queue, const cl::Kernel& kernel, RangeRequest request,
                     const Notify& notify = print_notice) {
  cl_device_id handle = nullptr;
  detail::check(::clGetCommandQueueInfo(queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id), &handle, nullptr),
                "clGetCommandQueueInfo");
  const cl::Device device(handle, true);
  for (;;) {
    Launch attempt{plan_range(kernel, device, request), {}};
    const Range& range = attempt.range;
    const cl_int code = ::clEnqueueNDRangeKernel(queue(), kernel(), range.dimensions, nullptr, range.global.data(),
                                                 range.local.data(), 0, nullptr, &attempt.event());
    if (code == CL_SUCCESS) return attempt;

    const LaunchLimits limits = launch_limits(kernel, device);
    const std::string refusal = "'" + detail::name_of(handle) + "' refused kernel '" + limits.kernel +
                                "' with groups of " + detail::braced(range.local, range.dimensions);
    if (code == CL_INVALID_KERNEL_ARGS)
      throw Error(code, refusal + ": an argument is not set", "set each with setArg first");
    if (!detail::may_be_group_size(code)) throw Error(code, refusal, "run the program under `claro run` for the cause");
    const std::string contradiction = refusal + ", which its own limits allow";
    if (limits.required_size[0] != 0) throw Error(code, contradiction, "lower the kernel's reqd_work_group_size");
    if (range.group_size() == 1)
      throw Error(code, contradiction, "use less private or local memory, or another device");
    request.max_group_size = range.group_size() / 2;
    notify(contradiction + " (" + code_name(code) + "); trying at most " + std::to_string(request.max_group_size) +
           " work-items");
  }
}

}  // namespace claro
