#pragma once

// The part of the layer that follows the order of commands, to find the host's mistakes and to explain a hang.

#include "layer/call.h"

namespace claro::layer {

/// A table that passes every call on to `next`; a copy of that if only a trace is taken. It belongs beneath the tracer,
/// whose own waits it must tell from the program's, and reads the explainer's objects. Call it once.
const Dispatch& follow_order(const Dispatch& next);

/// Reports what the program never waited for. It makes no OpenCL call.
void finish_following();

}  // namespace claro::layer
