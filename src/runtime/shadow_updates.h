#pragma once

// Keeps each Shadow in step with what the host does to its memory. All of it is for when kernels are checked.

#include "runtime/work.h"

namespace claro::runtime {

/// For a new buffer that is no view of another.
std::shared_ptr<Shadow> make_shadow(const Buffer& buffer, const AllocationRequest& request);

/// Call it as `work` starts; for a replay, with each step. Throws std::bad_alloc.
void update_shadows(const Work& work, const Context& context, const Device& device);

/// A kernel has found `address` where it was not expected, so its writes there go unseen.
void stop_watching_writes(uint64_t address);

}  // namespace claro::runtime
