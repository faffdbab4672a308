#pragma once

// The faults that `--check` finds in processes which the layer cannot reach. The driver has printed them.

#include <filesystem>

#include "cli/run/ledger.h"

namespace claro::cli {

/// Before the program starts. `folder` is the run's own.
void await_printed_faults(const std::filesystem::path& folder);

void read_printed_faults(const std::filesystem::path& folder, Recorder& recorder);

}  // namespace claro::cli
