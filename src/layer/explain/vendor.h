#pragma once

// The layer's own questions to the driver. Pass only handles that are known to be live. An answer that the driver will
// not give is empty.

#include <cerrno>
#include <vector>

#include "layer/call.h"
#include "rules/ask.h"
#include "support/cancellation.h"

namespace claro::layer {

/// What lies beneath the explainer.
extern Dispatch vendor;

/// While one lives, this thread's calls are the layer's own, and leave no trace that the application could see.
class OwnCalls {
 public:
  OwnCalls();
  ~OwnCalls();
  OwnCalls(const OwnCalls&) = delete;

  static bool active() { return depth_ > 0; }

 private:
  static constinit inline thread_local int depth_ = 0;
  DeferCancellation deferred_;
  int errno_ = errno;
};

/// Runs work that the application's call does not depend on, and gives it up if memory runs out.
void on_the_side(const auto& work) noexcept {
  const OwnCalls own;
  try {
    work();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the call goes on unexplained
  }
}

using rules::ask, rules::ask_list, rules::ask_text;

template <class T>
std::optional<T> ask_device(cl_device_id device, cl_device_info name) {
  return ask<T>(vendor.clGetDeviceInfo, device, name);
}

template <class T>
T ask_memory(cl_mem memory, cl_mem_info name) {
  return ask<T>(vendor.clGetMemObjectInfo, memory, name).value_or(T{});
}

inline cl_command_queue_properties flags_of(cl_command_queue queue) {
  return ask<cl_command_queue_properties>(vendor.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES).value_or(0);
}

inline cl_build_status build_status(cl_program program, cl_device_id device) {
  return ask<cl_build_status>(vendor.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS)
      .value_or(CL_BUILD_NONE);
}

std::string device_name(cl_device_id device);
std::string kernel_name(cl_kernel kernel);
cl_program program_of(cl_kernel kernel);
std::vector<cl_device_id> devices_of(cl_program program);
std::string build_options(cl_program program, cl_device_id device);
cl_device_id device_of(cl_command_queue queue);
cl_platform_id platform_of(cl_device_id device);
std::string platform_name(cl_platform_id platform);
std::vector<cl_platform_id> all_platforms();

/// Null for a platform or a device.
cl_context context_of(const void* handle, ObjectType type);
/// Tells images and pipes from buffers.
ObjectType kind_of(cl_mem memory);

/// What an address is, without touching it. Every cl_mem has the type `memory`.
rules::HandleFacts identify(const void* handle);

}  // namespace claro::layer
