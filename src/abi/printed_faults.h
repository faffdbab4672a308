#pragma once

// Where no layer listens, the driver prints each fault itself. It also leaves it in a file, so that `claro run` counts
// it.

#include "abi/kernel_fault.h"

namespace claro::abi {

/// In the folder of `claro run`, which makes it. Each file holds a PrintedFault, and the names sort by time.
inline constexpr const char* kPrintedFaultsFolder = "printed-faults";

struct PrintedFault {
  int32_t process = 0;
  FaultReport report;

  static auto fields(auto& self) { return std::tie(self.process, self.report); }
};

}  // namespace claro::abi
