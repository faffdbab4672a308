#pragma once

// Rules for choosing devices and for creating contexts and queues.

#include <span>

#include "rules/failure.h"

namespace claro::rules {

Verdict device_type_valid(cl_device_type type);
/// `available` is the union of the types of the platform's devices.
Failure device_not_found(cl_device_type wanted, cl_device_type available);
/// The same, when `selector` has hidden the other devices.
Failure device_hidden(cl_device_type wanted, cl_device_type available, std::string_view selector);
/// The same, when platform `other` has such a device, which `selector` picks.
Failure device_elsewhere(cl_device_type wanted, cl_device_type available, std::string_view platform,
                         std::string_view other, std::string_view selector);
/// `selector` is the one that the user narrowed the devices with.
Failure platform_not_found(const std::optional<std::string>& selector);
Failure device_not_available(std::string_view device_name);
Failure no_device_available(cl_device_type wanted);
Failure device_not_divisible();

struct Divisibility {
  cl_uint compute_units, max_sub_devices;
  cl_device_affinity_domain domains;
};
/// `properties` is not NULL.
Verdict partition_valid(const cl_device_partition_property* properties, const Divisibility& device);
/// The counts that follow CL_DEVICE_PARTITION_BY_COUNTS.
std::span<const cl_device_partition_property> partition_counts(const cl_device_partition_property* properties);

// A property list is its names and values in turn, without the zero that ends it.
Verdict context_properties_valid(std::span<const cl_context_properties> properties);
Verdict buffer_properties_valid(std::span<const cl_mem_properties> properties);
Verdict image_properties_valid(std::span<const cl_mem_properties> properties);
/// For an allocation of unified shared memory. Only a shared one may say where it is at first.
Verdict unified_properties_valid(std::span<const cl_properties> properties, bool is_shared);
Verdict command_buffer_properties_valid(std::span<const cl_properties> properties);
/// For a command that is recorded.
Verdict command_properties_valid(std::span<const cl_properties> properties);
Verdict sampler_properties_valid(std::span<const cl_sampler_properties> properties);
Verdict queue_properties_valid(std::span<const cl_queue_properties> properties);

/// The value of property `name`, if the list has it.
template <class Property>
std::optional<Property> find_property(std::span<const Property> properties, Property name) {
  for (size_t index = 0; index + 1 < properties.size(); index += 2)
    if (properties[index] == name) return properties[index + 1];
  return std::nullopt;
}

/// `supported` is CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, and the on-device flags if the device has such queues.
Verdict queue_flags_valid(cl_command_queue_properties flags, cl_command_queue_properties supported);
Failure queue_not_on_device();
Verdict device_queue_fits(cl_ulong size, cl_uint max_size);

}  // namespace claro::rules
