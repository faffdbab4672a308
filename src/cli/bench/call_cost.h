#pragma once

// What the layer of `claro run` costs a program whose calls succeed.

#include "cli/bench/protocol.h"

namespace claro::cli {

/// Seconds that the layer adds to a call, on average over those of a typical launch. Call it once in a process.
double time_added_per_call(const Task& task);

}  // namespace claro::cli
