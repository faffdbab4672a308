#pragma once

// What this machine, and the limits that the process runs under, allow.

#include <sched.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace claro::cpu {

/// `processors`, grouped by the NUMA node or the cache that they share. Empty if the system does not tell.
std::vector<cpu_set_t> group_by_domain(const cpu_set_t& processors, cl_device_affinity_domain domain,
                                       const std::string& system_folder = "/sys/devices/system");

/// CLARO_THREADS, or else the processors that the affinity mask and the cgroup's quota allow, up to this
/// rank's share of the machine.
unsigned usable_threads();

/// Physical memory, or the cgroup's limit if that is less.
uint64_t usable_memory_bytes();

uint64_t largest_cache_bytes();

runtime::DeviceDescription describe_processor(std::string_view target);

}  // namespace claro::cpu
