#pragma once

// How well a launch fills its device, what holds it back, and which local size would do better.

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "trace/format.h"
#include "trace/gpu_models.h"

namespace claro::trace {

using Size3 = std::array<uint64_t, 3>;

/// What is the same for all launches of one shape. What is unknown or does not apply is 0.
struct LaunchShape {
  uint32_t dimensions = 1;
  Size3 global{1, 1, 1}, local{};
  bool driver_chose_local = false;

  // From Claro's driver.
  uint32_t vector_width = 0, workers = 0;
  double lane_use = 0;
  bool ignores_groups = false;
  uint32_t registers = 0;
  uint64_t shared_bytes = 0;

  auto operator<=>(const LaunchShape&) const = default;
};

struct OccupancyInputs {
  const Device& device;
  const Kernel& kernel;
  const Resources* resources;  ///< null if the trace has none
  const LaunchShape& shape;
  double busy_workers;  ///< on average
};

struct Occupancy {
  std::optional<double> share;  ///< from 0 to 1
  std::string limit;            ///< the resource that sets it; empty if it is full
  std::string reason;           ///< why it is unknown
  std::optional<Size3> better_local;
  double better_share = 0;

  std::optional<GpuModel> gpu;  ///< if the device is one, and all but perhaps the group size is known
  Demand demand;
};

Occupancy assess(const OccupancyInputs& inputs);

/// What occupancy would be if one input changed.
struct Curve {
  std::string input;
  std::optional<uint64_t> current;
  std::vector<uint64_t> values;
  std::vector<double> shares;

  static void members(auto& self, auto visit) {
    visit("input", self.input), visit("current", self.current), visit("values", self.values);
    visit("shares", self.shares);
  }
};

std::vector<Curve> curves(const OccupancyInputs& inputs, const Occupancy& occupancy);

}  // namespace claro::trace
