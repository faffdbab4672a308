#pragma once

// The commands that SVM and unified shared memory have in common. Each submits `command`.

#include "api/enqueue.h"

namespace claro::api {

void copy_shared_memory(const NewCommand& command, void* to, const void* from, size_t size, bool blocking);
void fill_shared_memory(const NewCommand& command, void* target, const void* pattern, size_t pattern_size, size_t size);

}  // namespace claro::api
