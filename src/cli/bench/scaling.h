#pragma once

#include "cli/bench/measures.h"

namespace claro::cli {

/// How time and memory grow from the usual size of something to ten times that.
std::vector<Measure> scaling_measures();

}  // namespace claro::cli
