#pragma once

// Finds by launching how much of a limit holds.

#include <functional>

#include "cli/inspect/driver_process.h"

namespace claro::cli::inspect {

struct Trial {
  uint64_t tried = 0, holds = 0;  ///< `holds` is 0 if no size worked
  Reply failure;                  ///< of the size tried first

  [[nodiscard]] bool held() const { return holds == tried; }
  /// False if the search was cut short because the driver kept crashing or hanging.
  bool complete = true;
};

/// The largest multiple of `step`, up to `claim`, for which `attempt` succeeds.
Trial find_largest(uint64_t claim, uint64_t step, const std::function<Reply(uint64_t)>& attempt);

struct GroupLimits {
  uint64_t device = 0;
  Shape per_dimension{};
  Trial trial;
};

/// Launches the largest group that the device's limits allow, and smaller ones until one runs.
GroupLimits test_group_limit(DriverProcess& driver, const Address& device);

}  // namespace claro::cli::inspect
