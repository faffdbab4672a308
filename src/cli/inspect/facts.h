#pragma once

#include <claro/selector.hpp>

#include "cli/inspect/driver_process.h"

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
