#pragma once

// `claro trace --lines`: the end of abi::kLinesFolder that `claro trace` holds.

#include <filesystem>

#include "cli/run/environment.h"
#include "cli/trace/trace_file.h"

namespace claro::cli {

/// Chooses Claro's CPU device, and has its code keep its lines. Throws UsageError if another device is asked for.
void attach_for_lines(Attachment& attachment);

class LineCollector {
 public:
  /// Makes the driver sample its kernels. `run_folder` is the run's own.
  LineCollector(const std::filesystem::path& run_folder, std::vector<std::string> kernel_filter, TraceFile& file);

  /// Writes the lines of the kernels that the filter keeps, and says so if there are none.
  void write() const;

 private:
  std::filesystem::path folder_;
  std::vector<std::string> kernel_filter_;
  TraceFile& file_;
};

}  // namespace claro::cli
