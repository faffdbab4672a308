#pragma once

// What a device offers to OpenCL C. The same rows answer the device's queries and tell the compiler what to define.

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace claro::abi {

struct Feature {
  enum class Devices : uint8_t { all, cpu, gpu };

  std::string_view name;
  cl_uint major_version = 0;
  Devices devices = Devices::all;
  std::string_view prefixes;

  /// As opposed to an optional feature of OpenCL C 3.0.
  [[nodiscard]] constexpr bool is_extension() const { return name.starts_with("cl_"); }
  [[nodiscard]] constexpr cl_version version() const { return CL_MAKE_VERSION(major_version, 0, 0); }
};

inline constexpr auto kAllFeatures = std::to_array<Feature>({
#define CLARO_FEATURE(name, version, devices, library, prefixes) {#name, version, Feature::Devices::devices, prefixes},
#include "abi/features.def"
#undef CLARO_FEATURE
});

/// Those that every device has, and those of `Own`.
template <Feature::Devices Own>
consteval auto features_of() {
  constexpr auto kHas = [](const Feature& each) {
    return each.devices == Feature::Devices::all || each.devices == Own;
  };
  std::array<Feature, std::ranges::count_if(kAllFeatures, kHas)> features;
  std::ranges::copy_if(kAllFeatures, features.begin(), kHas);
  return features;
}

inline constexpr auto kCommonFeatures = features_of<Feature::Devices::all>();
inline constexpr auto kCpuFeatures = features_of<Feature::Devices::cpu>();
inline constexpr auto kGpuFeatures = features_of<Feature::Devices::gpu>();

inline constexpr auto kLanguageVersions =
    std::to_array<cl_version>({CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0),
                               CL_MAKE_VERSION(2, 0, 0), CL_MAKE_VERSION(3, 0, 0)});

/// A query of Claro's own platform: why it has no GPU device. The text is empty if it has one.
constexpr cl_platform_info CL_PLATFORM_GPU_ABSENCE_CLARO = 0x7C1A0;

}  // namespace claro::abi
