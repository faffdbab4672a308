#pragma once

#include "cli/report/summary.h"

namespace claro::cli::report {

/// `after`, with a note on `before` and with tables of what changed in front of its own. If `is_alone`, without its
/// own.
Summary with_changes(const Summary& before, Summary after, bool is_alone);

}  // namespace claro::cli::report
