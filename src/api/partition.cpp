// Sub-devices.

#include <bit>

#include "api/dispatch.h"
#include "api/guard.h"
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

cl_int create_sub_devices(cl_device_id handle, const Property* properties, cl_uint capacity, cl_device_id* devices,
                          cl_uint* count) noexcept {
  return guard("clCreateSubDevices", handle, [&] {
    auto& whole = unwrap<Device>(handle);
    require(rules::pointer_given("properties", properties));
    require(rules::partition_valid(properties,
                                   {whole.limits().compute_units, whole.max_parts(), whole.affinity_domains()}));
    const std::vector<runtime::Ref<Device>> parts = divide(whole, properties);
    require(rules::output_has_room({"num_devices", capacity, "out_devices", devices}, parts.size()));
    if (devices) std::ranges::transform(parts, devices, hand_out<Device>);
    if (count) *count = parts.size();
  });
}

// Root devices are not counted.
bool is_root(cl_device_id handle) {
  const Device* device = try_unwrap<Device>(handle);
  return device && !device->parent();
}

}  // namespace

void add_partition_calls(cl_icd_dispatch& table) {
  table.clCreateSubDevices = create_sub_devices;
  table.clCreateSubDevicesEXT = [](cl_device_id device, const cl_device_partition_property_ext*, cl_uint, cl_device_id*,
                                   cl_uint*) {
    return guard("clCreateSubDevicesEXT", device, [] { throw rules::device_not_divisible(); });
  };
  table.clRetainDevice = table.clRetainDeviceEXT = [](cl_device_id device) {
    return is_root(device) ? CL_SUCCESS : retain<Device>("clRetainDevice", device);
  };
  table.clReleaseDevice = table.clReleaseDeviceEXT = [](cl_device_id device) {
    return is_root(device) ? CL_SUCCESS : release<Device>("clReleaseDevice", device);
  };
}

}  // namespace claro::api
