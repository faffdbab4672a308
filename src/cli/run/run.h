#pragma once

#include <string>
#include <vector>

#include "cli/capture/watch.h"
#include "cli/run/environment.h"

namespace claro::cli {

struct RunOptions {
  std::vector<std::string> command;
  Attachment attachment;
  capturing::WatchOptions watch;
  bool strict = false;
  std::vector<std::string> suppression_files, kernels;
  bool ignores_shipped_suppressions = false, stops_at_first = false;
  std::optional<std::string> json_file;
};

/// Returns the exit status, or dies of the signal that killed the program.
int run_explained(const RunOptions& options);

}  // namespace claro::cli
