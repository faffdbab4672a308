#pragma once

#include <filesystem>

#include "cli/run/ledger.h"

namespace claro::cli {

/// Makes the file in the run's folder in which the layer notes the kernels that crash.
void await_crashes(const std::filesystem::path& folder);

/// Gives the processes that never finished the last kernel that each noted.
void read_crashes(const std::filesystem::path& folder, Ledger& ledger);

}  // namespace claro::cli
