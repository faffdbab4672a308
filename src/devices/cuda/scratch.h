#pragma once

#include "runtime/device.h"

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

}  // namespace claro::cuda
