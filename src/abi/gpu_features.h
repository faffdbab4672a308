#pragma once

#include <algorithm>

#include "abi/features.h"

namespace claro::abi {

inline constexpr auto kGpuFeatures = [] {
  constexpr auto kOwn = std::to_array<Feature>({
      {"cl_khr_pci_bus_info"},
      {"cl_khr_subgroups"},
      {"cl_nv_compiler_options"},
      {"cl_nv_device_attribute_query"},
      {"cl_nv_pragma_unroll"},
  });
  std::array<Feature, kCommonFeatures.size() + kOwn.size()> all;
  std::ranges::copy(kOwn, std::ranges::copy(kCommonFeatures, all.begin()).out);
  return all;
}();

/// A query of Claro's own platform: why it has no GPU device. The text is empty if it has one.
constexpr cl_platform_info CL_PLATFORM_GPU_ABSENCE_CLARO = 0x7C1A0;

}  // namespace claro::abi
