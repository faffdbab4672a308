#pragma once

#include <claro/selector.hpp>

#include "cli/doctor/loader.h"
#include "cli/inspect/driver_process.h"

namespace claro::cli::doctor {

struct Device {
  DeviceFacts facts;
  uint64_t largest_group = 0;  ///< 0 if none was launched
  std::string driver_version;
  uint64_t vendor_id = 0;
};

struct Platform {
  std::string key, name, version;
  Registration registration;
  std::vector<Device> devices;

  [[nodiscard]] bool has(cl_device_type type) const {
    return std::ranges::any_of(devices, [&](const Device& device) { return (device.facts.type & type) != 0; });
  }
};

struct Examination {
  Registration registration;
  inspect::Outcome load{};
  std::vector<Platform> platforms;
  Findings findings;
};

/// Loads a driver and tests each of its devices. `cxx_runtime` is the libstdc++ of the programs that will load it.
Examination examine_driver(const Registration& registration, const std::string& cxx_runtime,
                           std::chrono::seconds time_limit);

/// Tests what a device says of itself, and returns the largest group that ran.
uint64_t check_claims(inspect::DriverProcess& driver, const inspect::Address& device, const std::string& label,
                      Findings& findings);

/// Compiles a use of each advertised feature.
void check_features(inspect::DriverProcess& driver, const inspect::Address& device, const std::string& label,
                    Findings& findings);

}  // namespace claro::cli::doctor
