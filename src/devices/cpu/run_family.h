#pragma once

#include "devices/cpu/parallel_loop.h"
#include "runtime/event.h"

namespace claro::cpu {

/// Runs `command`'s launch, whose kernel uses device-side enqueue, and then its descendants. Returns why one of them
/// failed, as static text, or null. Throws std::bad_alloc if the launch itself cannot run.
const char* run_family(const CommandThread& caller, const runtime::Launch& root, runtime::Command& command);

}  // namespace claro::cpu
