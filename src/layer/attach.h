#pragma once

// The one dispatch table behind both fronts.

#include "layer/call.h"

namespace claro::layer {

enum class Ending { at_exit, when_told };

/// Stacks the layer's stages on `loader`, which must outlive the process's last call. It calls no OpenCL function,
/// since a loader that is starting cannot answer. Call it once.
const Dispatch& attach(const Dispatch& loader, Ending ending);

/// Reports what is only known at the end. It does so once, and not in a forked child, whose objects are its parent's.
void finish();

}  // namespace claro::layer
