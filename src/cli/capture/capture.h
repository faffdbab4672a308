#pragma once

#include "cli/capture/watch.h"
#include "cli/run/environment.h"

namespace claro::cli::capturing {

struct CaptureOptions {
  std::vector<std::string> command;
  Attachment attachment;
  WatchOptions watch;
};

/// Returns the exit status, or dies of the signal that killed the program.
int run_captured(const CaptureOptions& options);

}  // namespace claro::cli::capturing
