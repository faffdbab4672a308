#pragma once

// The calls that enqueue nothing, and wait for commands, tell of them, or make or end what they use.

#include "layer/call.h"

namespace claro::layer {

/// Replaces those in `table`. They go on to `driver`.
void add_host_calls(Dispatch& table);

}  // namespace claro::layer
