// Platforms, devices and contexts.

#include "rules/check/check.h"
#include "rules/platform.h"

namespace claro::rules {
namespace {

using ContextCallback = void (*)(const char*, const void*, size_t, void*);

/// A driver may take NULL for its default.
void check_platform(Facts& facts, cl_platform_id platform) {
  if (platform || facts.refusal() == CL_INVALID_PLATFORM) check_live(facts, platform);
}

void check_output(const ListFacts& list, const cl_uint* count) {
  require(output_has_room(list, 1));
  require(output_wanted(list, count));
}

void check_new_context(Facts& facts, const cl_context_properties* list, ContextCallback callback, void* user_data) {
  const auto properties = property_list(list);
  expect(facts, context_properties_valid(properties));
  if (const auto named = find_property<cl_context_properties>(properties, CL_CONTEXT_PLATFORM))
    if (const auto* platform = reinterpret_cast<cl_platform_id>(*named); !facts.is_live(platform, ObjectType::platform))
      throw invalid_handle(ObjectType::platform, {platform});
  expect(facts, callback_for_data(callback, user_data));
}

}  // namespace

void check_clGetPlatformIDs(Facts&, cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  check_output({"num_entries", room, "platforms", platforms}, count);
}

void check_clGetPlatformInfo(Facts& facts, cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                             size_t*) {
  check_platform(facts, platform);
  check_answer(facts, name, room, value, facts.api().clGetPlatformInfo, platform);
}

// These three cannot fail.
void check_clUnloadCompiler(Facts&) {}
void check_clGetExtensionFunctionAddress(Facts&, const char*) {}
void check_clGetExtensionFunctionAddressForPlatform(Facts&, cl_platform_id, const char*) {}

void check_clUnloadPlatformCompiler(Facts& facts, cl_platform_id platform) { check_live(facts, platform); }

void check_clGetDeviceIDs(Facts& facts, cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id* devices, cl_uint* count) {
  check_platform(facts, platform);
  check_output({"num_entries", room, "devices", devices}, count);
  require(device_type_valid(type));
}

void check_clGetDeviceInfo(Facts& facts, cl_device_id device, cl_device_info name, size_t room, void* value, size_t*) {
  check_live(facts, device);
  check_answer(facts, name, room, value, facts.api().clGetDeviceInfo, device);
}

void check_clGetHostTimer(Facts& facts, cl_device_id device, cl_ulong* host_time) {
  check_live(facts, device);
  require(pointer_given("host_timestamp", host_time));
  check_feature(facts, {&device, 1}, Optional::timers);
}

void check_clGetDeviceAndHostTimer(Facts& facts, cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
  check_clGetHostTimer(facts, device, host_time);
  require(pointer_given("device_timestamp", device_time));
}

void check_clCreateSubDevices(Facts& facts, cl_device_id device, const cl_device_partition_property* properties,
                              cl_uint room, cl_device_id* parts, cl_uint*) {
  check_live(facts, device);
  require(pointer_given("properties", properties));
  require(partition_valid(
      properties, {ask_device<cl_uint>(facts, device, CL_DEVICE_MAX_COMPUTE_UNITS).value_or(UINT32_MAX),
                   ask_device<cl_uint>(facts, device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES).value_or(UINT32_MAX),
                   ask_device<cl_bitfield>(facts, device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN).value_or(UINT64_MAX)}));
  if (facts.refusal() != CL_INVALID_VALUE) return;
  cl_uint count = 0;
  if (facts.api().clCreateSubDevices(device, properties, 0, nullptr, &count) != CL_SUCCESS)
    throw device_not_divisible();
  require(output_has_room({"num_devices", room, "out_devices", parts}, count));
}

void check_clCreateSubDevicesEXT(Facts& facts, cl_device_id device, const cl_device_partition_property_ext*, cl_uint,
                                 cl_device_id*, cl_uint*) {
  check_live(facts, device);
  if (facts.refusal() == CL_INVALID_VALUE) throw device_not_divisible();
}

void check_clRetainDevice(Facts& facts, cl_device_id device) { check_live(facts, device); }
void check_clReleaseDevice(Facts& facts, cl_device_id device) { check_live(facts, device); }
void check_clRetainDeviceEXT(Facts& facts, cl_device_id device) { check_live(facts, device); }
void check_clReleaseDeviceEXT(Facts& facts, cl_device_id device) { check_live(facts, device); }

void check_clCreateContext(Facts& facts, const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices, ContextCallback callback, void* user_data, cl_int*) {
  check_new_context(facts, properties, callback, user_data);
  require(list_given({"num_devices", count, "devices", devices}));
  for (cl_device_id device : std::span(devices, count)) {
    check_live(facts, device);
    if (ask_device<cl_bool>(facts, device, CL_DEVICE_AVAILABLE) == cl_bool{CL_FALSE})
      throw device_not_available(name_of(facts, device));
  }
  if (facts.refusal() == CL_DEVICE_NOT_AVAILABLE) throw device_not_available(name_of(facts, devices[0]));
}

void check_clCreateContextFromType(Facts& facts, const cl_context_properties* properties, cl_device_type type,
                                   ContextCallback callback, void* user_data, cl_int*) {
  check_new_context(facts, properties, callback, user_data);
  require(device_type_valid(type));
  if (facts.refusal() == CL_DEVICE_NOT_AVAILABLE) throw no_device_available(type);
}

void check_clRetainContext(Facts& facts, cl_context context) { check_live(facts, context); }
void check_clReleaseContext(Facts& facts, cl_context context) { check_live(facts, context); }

void check_clGetContextInfo(Facts& facts, cl_context context, cl_context_info name, size_t room, void* value, size_t*) {
  check_live(facts, context);
  check_answer(facts, name, room, value, facts.api().clGetContextInfo, context);
}

void check_clSetContextDestructorCallback(Facts& facts, cl_context context, void (*callback)(cl_context, void*),
                                          void*) {
  check_live(facts, context);
  require(pointer_given("pfn_notify", callback));
}

}  // namespace claro::rules
