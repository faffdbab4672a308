#pragma once

// Experiments in a context of the layer's own, which the application cannot observe.

#include "layer/explain/objects.h"

namespace claro::layer {

/// Empty unless the program was created from source, and so all of its code can be read.
std::string source_of(cl_program program);

/// Empty if the driver will not tell, even of a copy that is built with -cl-kernel-arg-info.
std::span<const Parameter> parameters_of(cl_kernel kernel);

/// Halves `claimed` until an empty kernel runs with a group of that size.
std::optional<size_t> try_group_sizes(cl_device_id device, size_t claimed);

}  // namespace claro::layer
