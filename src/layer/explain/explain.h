#pragma once

// The part of the layer that says why calls fail.

#include "layer/call.h"

namespace claro::layer {

/// A table that passes every call on to `next`, and reports the ones that fail. An entry is null where `next`'s is.
/// Call it once. `next` is copied.
const Dispatch& explain_calls(const Dispatch& next);

/// Reports the objects that the program has not released. It makes no OpenCL call.
void finish_explaining();

}  // namespace claro::layer
