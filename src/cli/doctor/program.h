#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/doctor/finding.h"

namespace claro::cli::doctor {

/// The state of a process at the moment when it has mapped the loader.
struct Host {
  std::string loader;
  std::string cxx_runtime;   ///< empty if it has no libstdc++
  std::string sycl_runtime;  ///< empty if it has no libsycl
};

/// Runs a command until it, or a child of it, maps a loader or a driver, and ends it before that runs. This process
/// then takes over the environment and the working folder of that one. Throws UsageError if there is no such command.
std::optional<Host> observe_program(const std::vector<std::string>& command, std::chrono::seconds time_limit,
                                    Findings& findings);

}  // namespace claro::cli::doctor
