#pragma once

// What this machine, and the limits that the process runs under, allow.

#include <cstdint>
#include <string>

#include "runtime/device.h"

namespace claro::cpu {

/// CLARO_THREADS, or else the processors that the affinity mask and the cgroup's quota allow.
unsigned usable_threads();

/// Physical memory, or the cgroup's limit if that is less.
uint64_t usable_memory_bytes();

runtime::DeviceDescription describe_processor(std::string_view target);

}  // namespace claro::cpu
