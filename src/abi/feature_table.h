#pragma once

// The rows of features.def. They are apart from features.h, which nearly every file includes.

#include <algorithm>

#include "abi/features.h"

namespace claro::abi {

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

}  // namespace claro::abi
