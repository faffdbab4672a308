#pragma once

// Calls to extension functions of which a trace has only the name and the time.

#include "cli/report/timeline.h"

namespace claro::cli::report {

bool is_unknown_call(const Timeline& timeline, std::string_view name);

/// For each of the timeline's names, whether it is an unknown call that makes a command.
std::vector<bool> unknown_enqueues(const Timeline& timeline);

}  // namespace claro::cli::report
