#pragma once

// What `claro run` and `claro trace` cost a program whose calls succeed. A process may call one of these, once.

#include "cli/bench/protocol.h"

namespace claro::cli {

/// Seconds that the layer adds to a call, on average over those of a typical launch.
double time_added_by_run(const Task& task);
double time_added_by_trace(const Task& task);

/// Seconds that `claro capture` adds to setting an argument and launching, for a launch that it does not select.
double time_added_by_capture(const Task& task);

/// The share by which many small launches take longer, while their trace is being written beside them.
double slowdown_by_trace(const Task& task);

}  // namespace claro::cli
