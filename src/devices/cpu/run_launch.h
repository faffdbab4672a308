#pragma once

#include "devices/cpu/parallel_loop.h"
#include "runtime/work.h"
#include "support/arithmetic.h"

namespace claro::cpu {

constexpr size_t kPrintfBytes = 16 * kMiB;

/// Runs a launch that cpu::Kernel prepared. Throws std::bad_alloc if there is no room for its private memory, and
/// has then run no work-item.
void run_launch(const Crew& crew, const runtime::Launch& launch);

}  // namespace claro::cpu
