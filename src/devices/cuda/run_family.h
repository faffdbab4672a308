#pragma once

#include "abi/gpu_kernel.h"
#include "devices/cuda/device_parts.h"
#include "runtime/work.h"

namespace claro::cuda {

struct FamilyOutcome {
  const char* fault = nullptr;
  cl_ulong descendant_nanoseconds = 0;
};

/// Runs a launch that may enqueue others, and all its descendants, in rounds: the host reads what the last round
/// appended, and launches every child that is ready, those of one kernel and shape as one grid. Needs a Gpu::Scope.
FamilyOutcome run_family(DeviceParts& parts, StreamHandle stream, const runtime::Launch& root, abi::GpuPiece addresses);

}  // namespace claro::cuda
