#pragma once

#include "cli/report/timeline.h"

namespace claro::cli::report {

/// The launches of one kernel with one shape.
struct LaunchGroup {
  const Kernel* kernel;
  const trace::Device* device;
  const trace::LaunchShape* shape;
  uint64_t count = 0, busy_workers = 0;
  double time = 0;

  [[nodiscard]] trace::OccupancyInputs inputs() const {
    return {*device, *kernel, kernel->resources ? &*kernel->resources : nullptr, *shape,
            static_cast<double>(busy_workers) / static_cast<double>(count)};
  }
};

struct Launches {
  std::vector<LaunchGroup> groups;  ///< the costliest first
  std::vector<Index> group_of_work;
  std::vector<trace::Occupancy> occupancy;  ///< of the first groups only, if there are very many
};

/// It points into `timeline`.
Launches group_launches(const Timeline& timeline);

}  // namespace claro::cli::report
