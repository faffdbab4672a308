#pragma once

#include "layer/capture/describe.h"

namespace claro::layer::capturing {

/// Enqueues a selected launch through `next`, between two snapshots of its memory, and has it kept or examined. It
/// returns what `next` does, once the launch has ended. What cannot be captured is said, and enqueued as usual.
cl_int observe(const rules::Dispatch& next, const LaunchCall& call, cl_event* event, WatchedKernel& kernel,
               uint64_t number, bool is_task);

}  // namespace claro::layer::capturing
