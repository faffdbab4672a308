#pragma once

// Words for places in the source of a launch.

#include "cli/replay/job.h"

namespace claro::cli::replay {

/// "<source>:6 `out[i] = 0;`". The text is looked up in the launch's sources.
std::string place_in_source(const capture::Launch& launch, const std::string& file, uint32_t line);

/// Its place, what happens there, and its rule.
std::string describe_fault(const capture::Launch& launch, const abi::FaultReport& report);

}  // namespace claro::cli::replay
