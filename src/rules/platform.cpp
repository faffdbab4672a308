#include "rules/platform.h"

#include <CL/cl_ext.h>

#include <bit>
#include <initializer_list>
#include <utility>

#include "rules/flags.h"
#include "rules/undeclared.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::rules {
namespace {

constexpr NamedFlag kDeviceTypes[] = {
    CLARO_NAMED_FLAG(CL_DEVICE_TYPE_DEFAULT), CLARO_NAMED_FLAG(CL_DEVICE_TYPE_CPU),
    CLARO_NAMED_FLAG(CL_DEVICE_TYPE_GPU),     CLARO_NAMED_FLAG(CL_DEVICE_TYPE_ACCELERATOR),
    CLARO_NAMED_FLAG(CL_DEVICE_TYPE_CUSTOM),
};

constexpr NamedFlag kQueueFlags[] = {
    CLARO_NAMED_FLAG(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    CLARO_NAMED_FLAG(CL_QUEUE_PROFILING_ENABLE),
    CLARO_NAMED_FLAG(CL_QUEUE_ON_DEVICE),
    CLARO_NAMED_FLAG(CL_QUEUE_ON_DEVICE_DEFAULT),
};

constexpr const char* kWhyUnavailable =
    "check CL_DEVICE_AVAILABLE first; a GPU may be another process's alone, and is lost after a fault and in the child "
    "of a fork";

template <class Property>
Verdict names_valid(RuleId rule, std::span<const Property> properties, std::initializer_list<Property> known) {
  for (size_t index = 0; index < properties.size(); index += 2) {
    const Property name = properties[index];
    if (std::ranges::count(known, name) == 0)
      return Failure{rule, cat("properties[", index, "] is ", hex(name), ", which is not a property that is supported"),
                     "leave it out, and end the list of names and values with 0"};
    if (find_property(properties.first(index), name))
      return Failure{rule, cat("properties[", index, "] repeats ", hex(name)), "give each property once"};
  }
  return std::nullopt;
}

Verdict needs_flag(cl_command_queue_properties flags, cl_command_queue_properties flag,
                   cl_command_queue_properties needed) {
  if (!(flags & flag) || (flags & needed)) return std::nullopt;
  return Failure{"queue-property-invalid",
                 cat(flag_names(flag, kQueueFlags), " is set without ", flag_names(needed, kQueueFlags)),
                 "set both or neither"};
}

Verdict counts_fit(std::span<const cl_device_partition_property> counts, const Divisibility& device) {
  uint64_t total = 0;
  for (const cl_device_partition_property count : counts) total = saturating_add(total, static_cast<uint64_t>(count));
  if (total <= device.compute_units && (counts.size() <= device.max_sub_devices || device.max_sub_devices == 0))
    return std::nullopt;
  return Failure{"partition-count",
                 cat("the counts are {", join(counts, ", "), "}, and the device has ", device.compute_units,
                     " compute units for at most ", device.max_sub_devices, " sub-devices"),
                 "pass positive counts that add up to no more than CL_DEVICE_MAX_COMPUTE_UNITS"};
}

}  // namespace

Verdict device_type_valid(cl_device_type type) {
  if (type == CL_DEVICE_TYPE_ALL || (type != 0 && !flags_known("device_type", type, kDeviceTypes))) return std::nullopt;
  return Failure{"device-type-invalid", cat("device_type is ", hex(type)),
                 "pass CL_DEVICE_TYPE_ALL, or a union of CL_DEVICE_TYPE_* flags"};
}

Failure device_not_found(cl_device_type wanted, cl_device_type available) {
  return {"device-not-found",
          cat("this platform has no ", flag_names(wanted, kDeviceTypes), " device; it has ",
              flag_names(available, kDeviceTypes)),
          "try every platform that clGetPlatformIDs returns, or pass CL_DEVICE_TYPE_ALL; `claro doctor` says why a "
          "device is missing"};
}

Failure device_hidden(cl_device_type wanted, cl_device_type available, std::string_view selector) {
  return {"device-not-found",
          cat("the program asks for a ", flag_names(wanted, kDeviceTypes), " device, and the selector '", selector,
              "' leaves it only ", flag_names(available, kDeviceTypes)),
          "give --device or CLARO_DEVICE a device of that type, or make the program pass CL_DEVICE_TYPE_ALL"};
}

Failure device_elsewhere(cl_device_type wanted, cl_device_type available, std::string_view platform,
                         std::string_view other, std::string_view selector) {
  return {"device-not-found",
          cat("platform ", platform, " has only ", flag_names(available, kDeviceTypes), ", and the ",
              flag_names(wanted, kDeviceTypes), " device is on platform ", other),
          cat("run the program with `claro run --device ", selector,
              "`, or make it try every platform that clGetPlatformIDs returns")};
}

Failure platform_not_found(const std::optional<std::string>& selector) {
  if (selector)
    return {"platform-not-found", cat("no device matches the selector '", *selector, "', so every platform is hidden"),
            "give --device or CLARO_DEVICE one of the devices that are listed above, or `claro`"};
  return {"platform-not-found", "the loader has found no OpenCL driver that works",
          "`claro doctor` says why; `claro run --device claro` uses Claro's own"};
}

Failure device_not_available(std::string_view device_name) {
  return {"device-not-available", cat("device '", device_name, "' is not available"), kWhyUnavailable};
}

Failure no_device_available(cl_device_type wanted) {
  return {"device-not-available", cat("no device of the type ", flag_names(wanted, kDeviceTypes), " is available"),
          kWhyUnavailable};
}

Failure device_not_divisible() {
  return {"device-not-divisible", "the device cannot be partitioned in that way",
          "check CL_DEVICE_PARTITION_PROPERTIES and CL_DEVICE_PARTITION_AFFINITY_DOMAIN first, and name one way that "
          "they list"};
}

std::span<const cl_device_partition_property> partition_counts(const cl_device_partition_property* properties) {
  const cl_device_partition_property* end = properties + 1;
  while (*end != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END) ++end;
  return {properties + 1, end};
}

Verdict partition_valid(const cl_device_partition_property* properties, const Divisibility& device) {
  bool offered = device.max_sub_devices > 0;
  switch (properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY:
      if (auto failure = counts_fit({properties + 1, 1}, device); failure && properties[1] > 0) return failure;
      if (offered && std::cmp_equal(properties[1], device.compute_units))
        return Failure{"partition-too-coarse",
                       cat("each sub-device is to have ", properties[1], " compute units, and the device has ",
                           device.compute_units),
                       "ask for fewer than CL_DEVICE_MAX_COMPUTE_UNITS"};
      offered = offered && properties[1] > 0 && properties[2] == 0;
      break;
    case CL_DEVICE_PARTITION_BY_COUNTS:
      if (auto failure = counts_fit(partition_counts(properties), device)) return failure;
      offered = offered && properties[1] != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END;
      break;
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: {
      const auto domain = static_cast<cl_device_affinity_domain>(properties[1]);
      offered = offered && std::has_single_bit(domain) && (domain & device.domains) && properties[2] == 0;
      break;
    }
    default:
      offered = false;
  }
  return offered ? Verdict() : device_not_divisible();
}

Verdict context_properties_valid(std::span<const cl_context_properties> properties) {
  if (auto failure = names_valid<cl_context_properties>("property-invalid", properties,
                                                        {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}))
    return failure;
  const auto sync = find_property<cl_context_properties>(properties, CL_CONTEXT_INTEROP_USER_SYNC).value_or(CL_FALSE);
  if (sync == CL_FALSE || sync == CL_TRUE) return std::nullopt;
  return Failure{"property-invalid", cat("CL_CONTEXT_INTEROP_USER_SYNC is ", sync), "pass CL_TRUE or CL_FALSE"};
}

Verdict buffer_properties_valid(std::span<const cl_mem_properties> properties) {
  if (auto failure =
          names_valid<cl_mem_properties>("property-invalid", properties, {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT}))
    return failure;
  const cl_mem_properties fixed = find_property(properties, CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT).value_or(CL_FALSE);
  if (fixed == CL_FALSE || fixed == CL_TRUE) return std::nullopt;
  return Failure{"property-invalid", cat("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT is ", fixed), "pass CL_TRUE or CL_FALSE"};
}

Verdict image_properties_valid(std::span<const cl_mem_properties> properties) {
  return names_valid<cl_mem_properties>("property-invalid", properties, {});
}

Verdict unified_properties_valid(std::span<const cl_properties> properties, bool is_shared) {
  constexpr cl_bitfield kPlaces =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  if (auto failure = names_valid<cl_properties>("property-invalid", properties, {CL_MEM_ALLOC_FLAGS_INTEL}))
    return failure;
  const cl_bitfield flags = find_property<cl_properties>(properties, CL_MEM_ALLOC_FLAGS_INTEL).value_or(0);
  if (!(flags & ~(CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (is_shared ? kPlaces : 0))) && (flags & kPlaces) != kPlaces)
    return std::nullopt;
  return Failure{
      "property-invalid", cat("CL_MEM_ALLOC_FLAGS_INTEL is ", hex(flags)),
      "pass CL_MEM_ALLOC_WRITE_COMBINED_INTEL or 0, and for a shared allocation at most one initial placement"};
}

Verdict command_buffer_properties_valid(std::span<const cl_properties> properties) {
  if (auto failure = names_valid<cl_properties>("command-buffer-property", properties, {CL_COMMAND_BUFFER_FLAGS_KHR}))
    return failure;
  const cl_bitfield flags = find_property<cl_properties>(properties, CL_COMMAND_BUFFER_FLAGS_KHR).value_or(0);
  if (!(flags & ~cl_bitfield{CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR})) return std::nullopt;
  return Failure{"command-buffer-property", cat("CL_COMMAND_BUFFER_FLAGS_KHR is ", hex(flags)),
                 "pass CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR or 0; other flags need extensions of their own"};
}

Verdict command_properties_valid(std::span<const cl_properties> properties) {
  return names_valid<cl_properties>("command-buffer-property", properties, {});
}

Verdict sampler_properties_valid(std::span<const cl_sampler_properties> properties) {
  return names_valid<cl_sampler_properties>(
      "sampler-property", properties,
      {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE});
}

Verdict queue_properties_valid(std::span<const cl_queue_properties> properties) {
  if (auto failure =
          names_valid<cl_queue_properties>("queue-property-invalid", properties, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}))
    return failure;
  const auto flags = find_property<cl_queue_properties>(properties, CL_QUEUE_PROPERTIES).value_or(0);
  if ((flags & CL_QUEUE_ON_DEVICE) || !find_property<cl_queue_properties>(properties, CL_QUEUE_SIZE))
    return std::nullopt;
  return Failure{"queue-property-invalid", "CL_QUEUE_SIZE is given without CL_QUEUE_ON_DEVICE",
                 "leave it out: a host queue has no size"};
}

Verdict queue_flags_valid(cl_command_queue_properties flags, cl_command_queue_properties supported) {
  if (auto failure = flags_known("the queue's bit field", flags, kQueueFlags)) return failure;
  if (auto failure = needs_flag(flags, CL_QUEUE_ON_DEVICE_DEFAULT, CL_QUEUE_ON_DEVICE)) return failure;
  if (auto failure = needs_flag(flags, CL_QUEUE_ON_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) return failure;
  if (!(flags & ~supported)) return std::nullopt;
  return Failure{"queue-property-unsupported",
                 cat("the device does not support ", flag_names(flags & ~supported, kQueueFlags)),
                 cat("use only ", flag_names(supported, kQueueFlags))};
}

Failure queue_not_on_device() {
  return {"queue-not-on-device", "CL_QUEUE_SIZE is asked of a host queue",
          "ask only where CL_QUEUE_PROPERTIES has CL_QUEUE_ON_DEVICE"};
}

Verdict device_queue_fits(cl_ulong size, cl_uint max_size) {
  if (size <= max_size) return std::nullopt;
  return Failure{"device-queue-size",
                 cat("CL_QUEUE_SIZE is ", size, ", and CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE is ", max_size),
                 "ask for no more than that, or leave CL_QUEUE_SIZE out"};
}

}  // namespace claro::rules
