#pragma once

#include <string>

#include "support/imposed_limits.h"

namespace claro::cli {

/// `source` is "full" or "embedded", a file that `claro info --json` or `clinfo --json` wrote, or a selector. Of a
/// file's devices, the least of each limit counts. Throws UsageError.
ImposedLimits find_limits(const std::string& source);

}  // namespace claro::cli
