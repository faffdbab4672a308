#pragma once

// Tells a wrong result from one that is rounded in another way. No bound on single operations can: a sum that cancels
// makes an error of one bit into one of any size. So what is beyond the tolerance is tried, by running the launch
// with its roundings changed and seeing how far that moves each number.

#include "cli/replay/comparison.h"
#include "cli/replay/device_process.h"

namespace claro::cli::replay {

enum class Agreement : uint8_t {
  exact,
  rounding,
  sensitive,  ///< rounding accounts for it, but changes the results so much that it could hide anything
  different,
};

struct Judgement {
  Agreement agreement = Agreement::exact;
  std::optional<Difference> difference;  ///< for the last two
};

struct Trial {
  const Workspace& workspace;
  const Launch& launch;
  std::string before, expected, actual;  ///< snapshots
  Tolerance tolerance;
  DeviceProcess& device;            ///< that gave `actual`
  DeviceProcess* origin = nullptr;  ///< that gave `expected`, if it is at hand
  bool may_rebuild = true;
};

Judgement judge(const Trial& trial);

bool uses_atomics(const Launch& launch);

}  // namespace claro::cli::replay
