#pragma once

// The part of the layer that records calls and commands for `claro trace`.

#include "layer/call.h"

namespace claro::layer {

/// A table that passes every call on to `next` and records it, or a copy of `next` if no trace is being taken. It
/// belongs beneath the explainer, whose own calls it leaves out. Call it once.
const Dispatch& record_calls(const Dispatch& next);

}  // namespace claro::layer
