#pragma once

// Finds addresses within a launch's data. They would lead nowhere in another process.

#include "layer/capture/describe.h"

namespace claro::layer::capturing {

/// Of an SVM or USM allocation.
void note_allocation(const void* start, size_t bytes) noexcept;

/// Throws std::runtime_error if the kernel may follow a pointer that an argument holds. `snapshot` is the launch's.
void refuse_stored_pointers(const Described& described, const std::string& snapshot);

}  // namespace claro::layer::capturing
