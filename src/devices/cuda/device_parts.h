#pragma once

#include "devices/cuda/memory.h"
#include "devices/cuda/printf_buffers.h"
#include "devices/cuda/scratch.h"

namespace claro::cuda {

/// The parts of one GPU that its streams share. It is never destroyed.
struct DeviceParts {
  DeviceParts(runtime::Device& owner, Ordinal ordinal) : device(owner), gpu(ordinal) {}

  runtime::Device& device;
  Gpu gpu;
  Transfers transfers{gpu};
  Memory memory{gpu, transfers};
  PrintfBuffers printf_buffers;

  /// Families take turns, because the host keeps count of what is pending in their queues.
  struct FamilyMemory {
    std::mutex mutex;
    Scratch state, events, limits, table;
    size_t used_event_bytes = SIZE_MAX;  ///< to be cleared for the next family
  } family_memory;
};

}  // namespace claro::cuda
