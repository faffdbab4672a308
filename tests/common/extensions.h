#pragma once

// The functions that tests fetch by name from the first platform.

#include "common/opencl_fixture.h"
#include "rules/api_calls.h"

#define FETCHED(name) claro::test::fetch<claro::rules::call::name>()

namespace claro::test {

template <class Call>
Call::Function fetch() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  void* function = clGetExtensionFunctionAddressForPlatform(platform, std::string(Call::kInfo.name).c_str());
  if (!function) throw OpenClError(CL_INVALID_OPERATION, std::string(Call::kInfo.name) + " is absent");
  return reinterpret_cast<Call::Function>(function);
}

class CommandBuffer {
 public:
  explicit CommandBuffer(cl_command_queue queue, const cl_properties* properties = nullptr) {
    cl_int status = CL_SUCCESS;
    handle_ = FETCHED(clCreateCommandBufferKHR)(1, &queue, properties, &status);
    check(status);
  }
  CommandBuffer(const CommandBuffer&) = delete;
  ~CommandBuffer() { release_(handle_); }

  operator cl_command_buffer_khr() const { return handle_; }

  /// `own` are the parameters that `function` has in common with its clEnqueue* call.
  cl_int record(auto function, auto... own) const {
    return function(handle_, nullptr, nullptr, own..., 0, nullptr, nullptr, nullptr);
  }
  template <class... Arguments>
  void launch(cl_kernel kernel, size_t items, const Arguments&... arguments) const {
    set_arguments(kernel, arguments...);
    check(record(FETCHED(clCommandNDRangeKernelKHR), kernel, 1, nullptr, &items, nullptr));
  }
  template <class T>
  void fill(const Buffer<T>& target, const auto& pattern) const {
    check(record(FETCHED(clCommandFillBufferKHR), target.get(), &pattern, sizeof pattern, 0, target.count * sizeof(T)));
  }
  template <class T>
  void copy(const Buffer<T>& from, const Buffer<T>& to) const {
    check(record(FETCHED(clCommandCopyBufferKHR), from.get(), to.get(), 0, 0, from.count * sizeof(T)));
  }

  [[nodiscard]] cl_int finalize() const { return FETCHED(clFinalizeCommandBufferKHR)(handle_); }
  /// A null `queue` is its own.
  [[nodiscard]] cl_int enqueue(cl_command_queue queue = nullptr, cl_event after = nullptr,
                               cl_event* event = nullptr) const {
    return FETCHED(clEnqueueCommandBufferKHR)(queue ? 1 : 0, queue ? &queue : nullptr, handle_, after ? 1 : 0,
                                              after ? &after : nullptr, event);
  }

 private:
  cl_command_buffer_khr handle_;
  rules::clReleaseCommandBufferKHR_fn release_ = FETCHED(clReleaseCommandBufferKHR);
};

}  // namespace claro::test
