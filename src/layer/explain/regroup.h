#pragma once

#include "layer/explain/inquiry.h"

namespace claro::layer {

/// --fix: if `call` is a launch that was refused for its local size, and the kernel cannot tell one grouping from
/// another, launches it with a size that the driver accepts. Adds to `explanation` what it did, or why it did not.
bool regroup(const Inquiry& call, Explanation& explanation);

}  // namespace claro::layer
