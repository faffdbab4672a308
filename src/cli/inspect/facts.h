#pragma once

#include <claro/selector.hpp>

#include <set>
#include <sstream>
#include "cli/inspect/driver_process.h"
#include "cli/inspect/readings.h"

namespace claro::cli::inspect {

inline std::string read_platform_key(DriverProcess& driver, const Address& platform) {
  return platform_key(driver.text(platform, CL_PLATFORM_NAME), driver.text(platform, CL_PLATFORM_VERSION));
}

/// "3.0", of a platform or a device. Such texts compare as the versions do.
inline std::string read_version(DriverProcess& driver, const Address& address) {
  constexpr std::string_view kPrefix = "OpenCL ";
  const std::string text = driver.text(address, address.device ? CL_DEVICE_VERSION : CL_PLATFORM_VERSION);
  return text.starts_with(kPrefix) ? text.substr(kPrefix.size(), 3) : "1.0";
}

/// The names of its extensions and of its optional features of OpenCL C.
inline std::set<std::string> read_advertised(DriverProcess& driver, const Address& device) {
  std::set<std::string> names;
  std::istringstream extensions(driver.text(device, CL_DEVICE_EXTENSIONS));
  for (std::string name; extensions >> name;) names.insert(name);
  if (read_version(driver, device) < "3.0") return names;
  if (const Reply features = driver.ask(Query{device, CL_DEVICE_OPENCL_C_FEATURES}))
    for (const cl_name_version& feature : name_versions_of(features.text)) names.insert(name_of(feature));
  return names;
}

/// What selectors choose on. The handles stay null.
inline DeviceFacts read_facts(DriverProcess& driver, const Address& device) {
  DeviceFacts facts{.device_index = device.device.value(),
                    .platform_name = driver.text({device.platform}, CL_PLATFORM_NAME),
                    .name = driver.text(device, CL_DEVICE_NAME),
                    .vendor = driver.text(device, CL_DEVICE_VENDOR)};
  const auto read = [&](cl_uint property, auto& value) { value = driver.number(device, property).value_or(value); };
  facts.platform_vendor = driver.text({device.platform}, CL_PLATFORM_VENDOR);
  claro::detail::read_numbers(facts, read);
  return facts;
}

}  // namespace claro::cli::inspect
