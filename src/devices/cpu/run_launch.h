#pragma once

#include "devices/cpu/launch_view.h"
#include "devices/cpu/parallel_loop.h"
#include "devices/cpu/printf_output.h"
#include "runtime/work.h"

namespace claro::cpu {

LaunchView view_of(const runtime::Launch& launch);

/// Throws std::bad_alloc if there is no room for its private memory, or runtime::DeviceError if there is none on the
/// stack, and has then run no work-item. Recursion that is too deep throws later.
void run_launch(const CommandThread& caller, const LaunchView& launch, PrintfBuffer& printed);

}  // namespace claro::cpu
