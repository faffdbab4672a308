// Finding devices, and creating contexts and queues.

#include "rules/platform.h"
#include "support/settings.h"

#include <claro/selector.hpp>

#include "layer/explain/inquiry.h"
#include "rules/device_enqueue.h"
#include "support/text.h"

namespace claro::layer {
namespace {

void check_output(Inquiry& call, std::string_view list, std::string_view count_out) {
  call.check(rules::output_has_room(call.list("num_entries", list), 1));
  call.check(rules::output_wanted(call.list("num_entries", list), call.get<const void*>(count_out)));
}

/// Asking a platform for a type that it lacks is how programs search. It is an error where the search cannot succeed,
/// because the device is on a platform that the program has not asked for.
void find_device(Inquiry& call, cl_platform_id platform) {
  const auto wanted = call.get<cl_device_type>("device_type");
  call.check(rules::device_type_valid(wanted));
  if (call.status != CL_DEVICE_NOT_FOUND) return;

  const std::vector<cl_platform_id> platforms = all_platforms();
  if (!platform && !platforms.empty()) platform = platforms[0];
  const std::vector<DeviceFacts> all = survey_devices(vendor);
  cl_device_type available = 0;
  for (const DeviceFacts& facts : all)
    if (facts.platform == platform) available |= facts.type;
  const auto other = std::ranges::find_if(
      all, [&](const DeviceFacts& facts) { return facts.platform != platform && (facts.type & wanted); });
  if (other == all.end())
    return call.presume({.failure = rules::device_not_found(wanted, available), .kind = Kind::probe});

  const std::string asked = cat(std::ranges::find(platforms, platform) - platforms.begin(), " (",
                                ask_text(vendor.clGetPlatformInfo, platform, CL_PLATFORM_NAME), ")");
  const std::string holder = cat(other->platform_index, " (", other->platform_name, "): '", other->name, "'");
  call.presume(
      {.failure = rules::device_elsewhere(wanted, available, asked, holder,
                                          other->type & CL_DEVICE_TYPE_CUSTOM ? other->position() : other->type_name()),
       .kind = other->platform_index < objects::platforms_taken ? Kind::probe : Kind::error,
       .beats_driver = true});
}

void get_platforms(Inquiry& call) {
  check_output(call, "platforms", "num_platforms");
  call.presume(rules::platform_not_found(settings::kDevice.get()));
}

void get_devices(Inquiry& call) {
  check_output(call, "devices", "num_devices");
  find_device(call, call.handle<cl_platform_id>());
}

void create_context(Inquiry& call) {
  const auto properties = property_list(call.get<const cl_context_properties*>("properties"));
  call.check(rules::context_properties_valid(properties));
  const auto named = rules::find_property<cl_context_properties>(properties, CL_CONTEXT_PLATFORM);
  auto* platform = reinterpret_cast<cl_platform_id>(named.value_or(0));
  if (const rules::HandleFacts facts = identify(platform); named && facts.type != ObjectType::platform)
    call.check(rules::invalid_handle(ObjectType::platform, facts), objects::failed_creation(ObjectType::platform));
  else if (call.find("device_type"))
    find_device(call, platform);
  if (call.status == CL_INVALID_PLATFORM && all_platforms().empty())
    call.check(rules::platform_not_found(settings::kDevice.get()));
}

void check_queue_flags(Inquiry& call, cl_command_queue_properties flags) {
  auto supported = call.most<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
  if (!supported) return;
  if ((flags & CL_QUEUE_ON_DEVICE) && call.most<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_QUEUES) > 0U)
    supported = call.most<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES).value_or(0) |
                CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  call.check(rules::queue_flags_valid(flags, *supported));
}

void create_queue_with_properties(Inquiry& call) {
  const auto properties = property_list(call.get<const cl_queue_properties*>("properties"));
  call.check(rules::queue_properties_valid(properties));
  check_queue_flags(call, rules::find_property<cl_queue_properties>(properties, CL_QUEUE_PROPERTIES).value_or(0));
  if (const cl_uint most = call.most<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE).value_or(0))
    call.check(rules::device_queue_fits(
        rules::find_property<cl_queue_properties>(properties, CL_QUEUE_SIZE).value_or(0), most));
}

void set_default_queue(Inquiry& call) {
  if (call.status == CL_INVALID_OPERATION) return;
  auto* queue = call.handle<cl_command_queue>();
  const bool belongs =
      context_of(queue, ObjectType::queue) == call.handle<cl_context>() &&
      ask<cl_device_id>(vendor.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == call.handle<cl_device_id>();
  call.check(rules::default_queue_valid(flags_of(queue), belongs));
}

void need_host_queue(Inquiry& call) {
  if (flags_of(call.handle<cl_command_queue>()) & CL_QUEUE_ON_DEVICE) call.check(rules::queue_not_on_host());
}

void partition(Inquiry& call) {
  if (!call.require_pointer("properties")) return;
  const auto ways = ask_list<cl_device_partition_property>(vendor.clGetDeviceInfo, call.handle<cl_device_id>(),
                                                           CL_DEVICE_PARTITION_PROPERTIES);
  const auto* properties = call.get<const cl_device_partition_property*>("properties");
  if (std::ranges::count(ways, *properties) == 0) return call.presume(rules::device_not_divisible());
  auto* device = call.handle<cl_device_id>();
  call.check(rules::partition_valid(
      properties,
      {ask_device<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS).value_or(UINT32_MAX),
       ask_device<cl_uint>(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES).value_or(UINT32_MAX),
       ask_device<cl_device_affinity_domain>(device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN).value_or(UINT64_MAX)}));
}

constexpr Examiner kExaminers[] = {
    {"clGetPlatformIDs", get_platforms},
    {"clGetDeviceIDs", get_devices},
    {"clCreateContext", create_context},
    {"clCreateCommandQueueWithProperties", create_queue_with_properties},
    {"clCreateCommandQueue", [](Inquiry& call) { check_queue_flags(call, call.get("properties")); }},
    {"clSetDefaultDeviceCommandQueue", set_default_queue},
    {"clEnqueue", need_host_queue},
    {"clFlush", need_host_queue},
    {"clFinish", need_host_queue},
    {"clCreateSubDevices", partition},
};

}  // namespace

void examine_platform_call(Inquiry& call) { examine_with(kExaminers, call); }

}  // namespace claro::layer
