#pragma once

// `claro trace --lines`: the end of abi::kLinesFolder that `claro trace` holds.

#include <filesystem>

#include "cli/run/environment.h"
#include "cli/trace/trace_file.h"

namespace claro::cli {

/// Chooses Claro's CPU device, and has its code keep its lines. Throws UsageError if another device is asked for.
void attach_for_lines(Attachment& attachment);

/// Makes the driver sample its kernels. `folder` is the run's own.
void ask_for_samples(const std::filesystem::path& folder);

/// Writes the lines of the kernels that the filter keeps, and says so if there are none.
void write_lines(const std::filesystem::path& folder, const std::vector<std::string>& kernel_filter, TraceFile& file);

}  // namespace claro::cli
