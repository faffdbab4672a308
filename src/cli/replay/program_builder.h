#pragma once

#include "cli/replay/launch_objects.h"

namespace claro::cli::replay {

struct BuildFailed : std::runtime_error {
  BuildFailed(const std::string& problem, std::string build_log)
      : std::runtime_error(problem), log(std::move(build_log)) {}

  std::string log;
};

/// If the device refuses the options, it tries those of them that are portable. Throws std::runtime_error.
capture::Held<cl_program> build_program(const OpenDevice& device, const capture::Program& program);

}  // namespace claro::cli::replay
