#pragma once

// How many waves (NVIDIA's warps) of a kernel fit on one compute unit at a time.

#include <cstdint>
#include <optional>
#include <string_view>

namespace claro::trace {

/// What one work-group needs.
struct Demand {
  uint64_t group_size = 0, registers = 0, scalar_registers = 0, local_bytes = 0;
};

/// The waves that each resource has room for, in whole work-groups.
struct WaveLimits {
  uint64_t by_groups, by_registers, by_scalar_registers, by_local_memory;

  [[nodiscard]] uint64_t least() const;
};

/// One compute unit: an SM, a CU, or a work-group processor.
struct GpuModel {
  /// Both are empty for an architecture that they do not know.
  static std::optional<GpuModel> nvidia(std::string_view architecture);
  static std::optional<GpuModel> amd(std::string_view architecture, uint64_t wave_size, bool cu_mode);

  [[nodiscard]] WaveLimits limits(const Demand& demand) const;
  [[nodiscard]] double occupancy(const Demand& demand) const;

  uint64_t wave_size, max_waves, max_groups;
  bool lone_waves_are_no_groups;
  uint64_t simds;
  uint64_t registers, register_granule, max_registers;  ///< for each lane of a SIMD, and the most for a work-item
  uint64_t scalar_registers, scalar_granule;            ///< for each SIMD; 0 if they never limit
  uint64_t local_bytes, local_granule, local_reserve;
};

}  // namespace claro::trace
