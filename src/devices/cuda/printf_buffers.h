#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "runtime/device.h"
#include "runtime/printf_output.h"

namespace claro::cuda {

/// Lends each launch that prints a buffer. They are large, so a GPU keeps just one between launches.
class PrintfBuffers {
 public:
  struct Buffer {
    std::unique_ptr<runtime::Allocation> memory;
    abi::PrintfHeader empty{};
  };

  /// Throws runtime::OutOfMemory.
  Buffer take(runtime::Device& device) {
    Buffer buffer = swap_spare({});
    if (!buffer.memory)
      buffer.empty = runtime::allocate_printf_buffer(
          device.limits().printf_bytes, [&](size_t bytes) { buffer.memory = device.allocate_or_throw({bytes}); });
    return buffer;
  }
  void give_back(Buffer buffer) { swap_spare(std::move(buffer)); }

 private:
  Buffer swap_spare(Buffer buffer) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(spare_, std::move(buffer));
  }

  std::mutex mutex_;
  Buffer spare_;
};

}  // namespace claro::cuda
