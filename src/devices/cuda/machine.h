#pragma once

#include "devices/cuda/memory.h"
#include "devices/cuda/printf_buffers.h"

namespace claro::cuda {

/// Device memory that only grows, and whose contents do not survive that.
class Scratch {
 public:
  /// Throws runtime::OutOfMemory.
  uint64_t reserve(runtime::Device& device, size_t bytes) {
    if (bytes > bytes_) {
      bytes_ = 0;
      allocation_.reset();
      allocation_ = device.allocate_or_throw({bytes});
      bytes_ = bytes;
    }
    return allocation_->address();
  }

 private:
  std::unique_ptr<runtime::Allocation> allocation_;
  size_t bytes_ = 0;
};

/// The parts of one GPU that its streams share. It is never destroyed.
struct Machine {
  Machine(runtime::Device& owner, Ordinal ordinal) : device(owner), gpu(ordinal) {}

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
