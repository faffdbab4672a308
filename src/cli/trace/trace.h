#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/run/environment.h"

namespace claro::cli {

inline constexpr const char* kDefaultTraceFile = "claro-trace.json";

struct TraceOptions {
  std::vector<std::string> command, variables;
  std::optional<std::string> output;
  std::string directory;
  std::vector<std::string> call_lists, kernel_lists;  ///< files
  Attachment attachment;
  std::vector<std::string> calls, skipped_calls, kernels;  ///< patterns, as a shell has them
  std::vector<std::string> listed_calls;                   ///< to skip too; rcprof's lists name calls that Claro lacks
  bool occupancy = true, summary = false, lines = false;
};

/// Returns the exit status, or dies of the signal that killed the program.
int run_traced(TraceOptions options);

}  // namespace claro::cli
