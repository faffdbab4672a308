#pragma once

#include <filesystem>

#include "cli/run/ledger.h"
#include "cli/run/program.h"

namespace claro::cli {

/// Whether a program brings that signal on itself.
bool is_crash(int signal);

/// Makes the file in the run's folder in which the layer notes the kernels that crash.
void await_crashes(const std::filesystem::path& folder);

/// Gives the processes that never finished the kernel that each noted.
void read_crashes(const std::filesystem::path& folder, const Outcome& outcome, Ledger& ledger);

}  // namespace claro::cli
