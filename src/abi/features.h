#pragma once

// What a device offers to OpenCL C. The same rows answer the device's queries and tell the compiler what to define.

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace claro::abi {

struct Feature {
  enum class Devices : uint8_t { all, cpu, gpu };
  struct Version {
    constexpr Version(cl_uint major = 0, cl_uint minor = 0, cl_uint patch = 0)
        : packed(CL_MAKE_VERSION(major, minor, patch)) {}

    cl_version packed;
  };

  std::string_view name;
  Version revision;
  Devices devices = Devices::all;
  std::string_view prefixes;

  /// As opposed to an optional feature of OpenCL C 3.0.
  [[nodiscard]] constexpr bool is_extension() const { return name.starts_with("cl_"); }
  [[nodiscard]] constexpr cl_version version() const { return revision.packed; }
};

inline constexpr auto kLanguageVersions =
    std::to_array<cl_version>({CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0),
                               CL_MAKE_VERSION(2, 0, 0), CL_MAKE_VERSION(3, 0, 0), CL_MAKE_VERSION(3, 1, 0)});

/// A query of Claro's own platform: why it has no GPU device. The text is empty if it has one.
constexpr cl_platform_info CL_PLATFORM_GPU_ABSENCE_CLARO = 0x7C1A0;

}  // namespace claro::abi
