#pragma once

#include <sched.h>

#include <optional>

namespace claro {

/// The processors that the process was given: its main thread's affinity mask, or all of OpenMP's places if that mask
/// is only the one to which an OpenMP runtime has bound the thread.
std::optional<cpu_set_t> processors_of_process();

}  // namespace claro
