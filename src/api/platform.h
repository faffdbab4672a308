#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace claro::api {

inline constexpr std::string_view kProfile = "FULL_PROFILE";
inline constexpr std::string_view kVersion = "OpenCL 3.1 Claro " CLARO_VERSION;
inline constexpr cl_version kNumericVersion = CL_MAKE_VERSION(3, 1, 0);

/// The one platform. It is never destroyed.
class Platform final : public runtime::Object<_cl_platform_id, runtime::Kind::platform> {
 public:
  static Platform& get();

  /// GPUs come before the CPU, and the first of all is the default. Throws if `type` matches nothing.
  static std::vector<runtime::Device*> devices_of_type(cl_device_type type);
};

cl_name_version name_version(std::string_view name, cl_version version);
/// The extensions among `features`, or else the optional features.
std::vector<cl_name_version> versioned(std::span<const abi::Feature> features, bool extensions);
/// As CL_DEVICE_EXTENSIONS lists them.
std::string names_of(std::span<const cl_name_version> extensions);

}  // namespace claro::api
