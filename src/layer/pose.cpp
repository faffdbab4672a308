#include "layer/pose.h"

#include <atomic>
#include <bit>
#include <cstring>

#include "support/text.h"

namespace claro::layer {
namespace {

constexpr cl_device_type kKinds = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;

const Dispatch* below = nullptr;
cl_device_type fixed_type = 0;
constinit std::atomic<cl_device_type> asked_for = CL_DEVICE_TYPE_GPU;  // what a program that lists all will look for

/// The type to ask the driver for.
cl_device_type in_place_of(cl_device_type type) {
  if (type == CL_DEVICE_TYPE_ALL || (type & kKinds) == 0) return type;
  if (fixed_type != 0 && (type & fixed_type) == 0) return (type & ~kKinds) | CL_DEVICE_TYPE_CUSTOM;
  asked_for = type & CL_DEVICE_TYPE_GPU ? CL_DEVICE_TYPE_GPU : std::bit_floor(type & kKinds);
  return type | CL_DEVICE_TYPE_CPU;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* out, cl_uint* count) {
  return below->clGetDeviceIDs(platform, in_place_of(type), room, out, count);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    void (*callback)(const char*, const void*, size_t, void*), void* user_data,
                                    cl_int* status_out) {
  return below->clCreateContextFromType(properties, in_place_of(type), callback, user_data, status_out);
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* size_out) {
  const cl_int status = below->clGetDeviceInfo(device, name, size, value, size_out);
  if (status != CL_SUCCESS || name != CL_DEVICE_TYPE || !value) return status;
  const cl_device_type type = fixed_type != 0 ? fixed_type : asked_for.load();
  std::memcpy(value, &type, sizeof type);
  return status;
}

}  // namespace

const Dispatch& pose_as_any_type(const Dispatch& next, const std::string& selector) {
  below = &next;
  for (const auto& [word, type] : {std::pair<std::string_view, cl_device_type>{"cpu", CL_DEVICE_TYPE_CPU},
                                   {"gpu", CL_DEVICE_TYPE_GPU},
                                   {"accelerator", CL_DEVICE_TYPE_ACCELERATOR}})
    if (lower_case(selector) == word) fixed_type = type;
  static Dispatch table = next;
  table.clGetDeviceIDs = get_device_ids;
  table.clCreateContextFromType = create_context_from_type;
  table.clGetDeviceInfo = get_device_info;
  return table;
}

}  // namespace claro::layer
