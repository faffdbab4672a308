#pragma once

// A thin layer over the OpenCL C API for tests. It works with any driver, and throws when a call fails.

#include <CL/cl.h>

#include <memory>
#include <mutex>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace claro::test {

struct OpenClError : std::runtime_error {
  OpenClError(cl_int status, const std::string& message) : std::runtime_error(message), code(status) {}
  cl_int code;
};

/// Throws OpenClError unless `code` is CL_SUCCESS.
void check(cl_int code, std::string_view detail = {}, std::source_location where = std::source_location::current());

struct Releaser {
  void operator()(cl_device_id handle) const { clReleaseDevice(handle); }
  void operator()(cl_context handle) const { clReleaseContext(handle); }
  void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
  void operator()(cl_event handle) const { clReleaseEvent(handle); }
};

/// Owns one reference, and converts to the raw handle.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  operator Handle() const { return get(); }
  [[nodiscard]] Handle get() const { return handle_.get(); }
  void reset() { handle_.reset(); }

 private:
  std::unique_ptr<std::remove_pointer_t<Handle>, Releaser> handle_;
};

/// Calls a clCreate* function, whose last parameter is the status.
template <class Create, class... Arguments>
auto create(Create function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Owned object(function(arguments..., &code));
  check(code);
  return object;
}

using Program = Owned<cl_program>;
using Kernel = Owned<cl_kernel>;
using Event = Owned<cl_event>;

template <class T>
struct Buffer : Owned<cl_mem> {
  size_t count = 0;
};

/// A `local` pointer argument.
struct Local {
  size_t bytes;
};

/// An empty `local` or `offset` is passed as NULL.
struct Range {
  std::vector<size_t> global, local, offset;
};

/// The answer to any clGet*Info call: `info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID)`.
template <class T>
T info(auto get, auto... subject) {
  T value{};
  check(get(subject..., sizeof(T), &value, nullptr));
  return value;
}

std::string info_text(auto get, auto... subject) {
  size_t size = 0;
  check(get(subject..., 0, nullptr, &size));
  std::string text(size, '\0');
  check(get(subject..., size, text.data(), nullptr));
  return text.substr(0, text.find('\0'));
}

template <class T>
void set_argument(cl_kernel kernel, cl_uint index, const T& value) {
  if constexpr (std::is_same_v<T, Local>)
    check(clSetKernelArg(kernel, index, value.bytes, nullptr));
  else if constexpr (std::is_base_of_v<Owned<cl_mem>, T>)
    set_argument(kernel, index, value.get());
  else
    check(clSetKernelArg(kernel, index, sizeof(T), &value));
}

template <class... Arguments>
void set_arguments(cl_kernel kernel, const Arguments&... arguments) {
  [[maybe_unused]] cl_uint index = 0;
  (set_argument(kernel, index++, arguments), ...);
}

/// A context and an in-order queue on the first device of `type`.
class Session {
 public:
  explicit Session(cl_device_type type = CL_DEVICE_TYPE_ALL);

  [[nodiscard]] cl_platform_id platform() const { return platform_; }
  [[nodiscard]] cl_device_id device() const { return device_; }
  [[nodiscard]] bool is_gpu() const {
    return info<cl_device_type>(clGetDeviceInfo, device_, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
  }
  [[nodiscard]] cl_context context() const { return context_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_; }

  /// What the context's callback has been told since the last call, a line per message.
  std::string take_messages();

  [[nodiscard]] Owned<cl_command_queue> make_queue(cl_command_queue_properties properties) const;
  /// `flags` are those besides the two that every device queue has. A size of 0 is the device's preferred one.
  [[nodiscard]] Owned<cl_command_queue> device_queue(cl_command_queue_properties flags, cl_uint size = 0) const;
  [[nodiscard]] Event user_event() const;

  /// A program that is not built yet.
  [[nodiscard]] Program program(std::string_view source) const;
  /// If the build fails, the exception's text holds the log.
  [[nodiscard]] Program build(std::string_view source, const std::string& options = {}) const;
  [[nodiscard]] std::string build_log(cl_program program) const;
  [[nodiscard]] static Kernel kernel(cl_program program, const std::string& name);
  [[nodiscard]] Kernel kernel(std::string_view source, const std::string& name, const std::string& options = {}) const {
    return kernel(build(source, options), name);
  }

  /// A buffer of `count` zeros.
  template <class T>
  [[nodiscard]] Buffer<T> buffer(size_t count) const {
    return buffer(std::vector<T>(count));
  }
  template <class T>
  [[nodiscard]] Buffer<T> buffer(const std::vector<T>& contents) const {
    return {copy_of(contents.data(), contents.size() * sizeof(T)), contents.size()};
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(const Buffer<T>& source) const {
    std::vector<T> contents(source.count);
    check(clEnqueueReadBuffer(queue_, source, CL_TRUE, 0, source.count * sizeof(T), contents.data(), 0, nullptr,
                              nullptr));
    return contents;
  }

  /// Returns the status of clEnqueueNDRangeKernel, and does not wait.
  cl_int enqueue(cl_kernel kernel, const Range& range, cl_event* event = nullptr) const;

  /// Sets the arguments, launches and waits: `run(kernel, {{1024}, {64}}, buffer, 7, Local{256})`.
  template <class... Arguments>
  void run(cl_kernel kernel, const Range& range, const Arguments&... arguments) {
    set_arguments(kernel, arguments...);
    launch_and_wait(kernel, range);
  }

 private:
  [[nodiscard]] Owned<cl_mem> copy_of(const void* data, size_t bytes) const;
  void launch_and_wait(cl_kernel kernel, const Range& range);

  std::mutex messages_mutex_;
  std::string messages_;
  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace claro::test
