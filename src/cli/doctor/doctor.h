#pragma once

#include <string>
#include <vector>

#include "cli/inspect/driver_process.h"

namespace claro::cli::doctor {

struct Options {
  bool json = false;
  int timeout_seconds = inspect::kDefaultTimeoutSeconds;
  std::string device_folder = "/dev";
  std::vector<std::string> program;
};

int run(const Options& options);

}  // namespace claro::cli::doctor
