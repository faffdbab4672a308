#include "layer/explain/vendor.h"

#include <claro/selector.hpp>

#include "layer/explain/objects.h"

namespace claro::layer {

Dispatch vendor;

OwnCalls::OwnCalls() { ++depth_; }

OwnCalls::~OwnCalls() {
  --depth_;
  errno = errno_;
}

std::string device_name(cl_device_id device) { return ask_text(vendor.clGetDeviceInfo, device, CL_DEVICE_NAME); }

std::string kernel_name(cl_kernel kernel) { return ask_text(vendor.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME); }

cl_program program_of(cl_kernel kernel) {
  return ask<cl_program>(vendor.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM).value_or(nullptr);
}

std::vector<cl_device_id> devices_of(cl_program program) {
  return ask_list<cl_device_id>(vendor.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

std::string build_options(cl_program program, cl_device_id device) {
  return ask_text(vendor.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
}

cl_device_id device_of(cl_command_queue queue) {
  return ask<cl_device_id>(vendor.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE).value_or(nullptr);
}

cl_platform_id platform_of(cl_device_id device) {
  return ask_device<cl_platform_id>(device, CL_DEVICE_PLATFORM).value_or(nullptr);
}

std::string platform_name(cl_platform_id platform) {
  return ask_text(vendor.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

std::vector<cl_platform_id> all_platforms() {
  return claro::detail::list_handles<cl_platform_id>(vendor.clGetPlatformIDs);
}

cl_context context_of(const void* handle, ObjectType type) {
  const auto from = [&]<class Subject>(cl_int (*query)(Subject, cl_uint, size_t, void*, size_t*), cl_uint name) {
    return ask<cl_context>(query, static_cast<Subject>(const_cast<void*>(handle)), name).value_or(nullptr);
  };
  switch (type) {
    case ObjectType::context:
      return static_cast<cl_context>(const_cast<void*>(handle));
    case ObjectType::queue:
      return from(vendor.clGetCommandQueueInfo, CL_QUEUE_CONTEXT);
    case ObjectType::memory:
      return from(vendor.clGetMemObjectInfo, CL_MEM_CONTEXT);
    case ObjectType::sampler:
      return from(vendor.clGetSamplerInfo, CL_SAMPLER_CONTEXT);
    case ObjectType::program:
      return from(vendor.clGetProgramInfo, CL_PROGRAM_CONTEXT);
    case ObjectType::kernel:
      return from(vendor.clGetKernelInfo, CL_KERNEL_CONTEXT);
    case ObjectType::event:
      return from(vendor.clGetEventInfo, CL_EVENT_CONTEXT);
    default:
      return nullptr;
  }
}

ObjectType kind_of(cl_mem memory) {
  const auto type = ask_memory<cl_mem_object_type>(memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_PIPE) return ObjectType::pipe;
  return type > CL_MEM_OBJECT_BUFFER ? ObjectType::image : ObjectType::memory;
}

rules::HandleFacts identify(const void* handle) {
  if (!handle) return {};
  if (const Object* object = objects::find(handle)) return {handle, object->type.load(), object->released()};
  for (cl_platform_id platform : all_platforms())
    if (platform == handle) return {handle, ObjectType::platform};
  for (const DeviceFacts& facts : survey_devices(vendor))
    if (facts.device == handle) return {handle, ObjectType::device};
  return {handle};
}

}  // namespace claro::layer
