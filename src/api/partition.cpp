// Sub-devices.

#include <bit>

#include "api/entry.h"
#include "rules/platform.h"

namespace claro::api {
namespace {

using runtime::Device;
using Property = cl_device_partition_property;

/// `properties` are valid.
std::vector<runtime::Ref<Device>> divide(Device& whole, const Property* properties) {
  std::vector<runtime::Ref<Device>> parts;
  std::vector<Property> way{properties[0], properties[1], 0};
  if (properties[0] == CL_DEVICE_PARTITION_EQUALLY) {
    const auto each = static_cast<cl_uint>(properties[1]);
    while (parts.size() < whole.limits().compute_units / each) parts.push_back(whole.make_part(each));
  } else if (properties[0] == CL_DEVICE_PARTITION_BY_COUNTS) {
    const std::span<const Property> counts = rules::partition_counts(properties);
    for (const Property count : counts) parts.push_back(whole.make_part(count));
    way.insert(way.begin() + 2, counts.begin() + 1, counts.end());
    way.push_back(0);
  } else {
    // The widest domain has the lowest bit.
    if (way[1] == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
      way[1] = Property{1} << std::countr_zero(whole.affinity_domains());
    parts = whole.split(way[1]);
  }
  for (const runtime::Ref<Device>& part : parts) part->partition_type = way;
  return parts;
}

void create_sub_devices(cl_device_id handle, const Property* properties, cl_uint capacity, cl_device_id* devices,
                        cl_uint* count) {
  const std::vector<runtime::Ref<Device>> parts = divide(unwrap<Device>(handle), properties);
  rules::require(rules::output_has_room({"num_devices", capacity, "out_devices", devices}, parts.size()));
  if (devices) std::ranges::transform(parts, devices, hand_out<Device>);
  if (count) *count = parts.size();
}

// Root devices are not counted.
void retain_device(cl_device_id device) {
  if (unwrap<Device>(device).parent()) retain<Device>(device);
}

void release_device(cl_device_id device) {
  if (unwrap<Device>(device).parent()) release<Device>(device);
}

}  // namespace

void add_partition_calls(rules::Dispatch& table) {
  serve<call::clCreateSubDevices, create_sub_devices>(table);
  serve<call::clCreateSubDevicesEXT, [](auto...) { throw rules::device_not_divisible(); }>(table);
  serve<call::clRetainDevice, retain_device>(table);
  serve<call::clRetainDeviceEXT, retain_device>(table);
  serve<call::clReleaseDevice, release_device>(table);
  serve<call::clReleaseDeviceEXT, release_device>(table);
}

}  // namespace claro::api
