#pragma once

// A launch as one C file that needs only OpenCL.

#include <iosfwd>

#include "capture/archive/archive.h"
#include "cli/replay/tolerance.h"

namespace claro::cli::replay {

/// The program expects the launch's results, if it has any, and runs on `preferred` unless it is told otherwise.
void write_c_program(std::ostream& out, const Launch& launch, const capture::SnapshotPaths& snapshots,
                     const Tolerance& tolerance, const capture::Device& preferred);

/// Whether a file that begins with `start` is from `write_c_program`.
bool is_c_program(std::string_view start);

}  // namespace claro::cli::replay
