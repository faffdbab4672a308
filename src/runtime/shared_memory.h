#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/device.h"

namespace claro::runtime {

/// A context's SVM allocations. Any thread may use it.
class SharedMemory {
 public:
  struct Place {
    size_t offset, bytes_left;
  };

  /// Null if there is not enough memory. `alignment` is a power of two, or 0.
  void* allocate(Device& device, size_t bytes, size_t alignment);
  /// False if `pointer` is not what `allocate` returned.
  bool free(void* pointer);
  /// Where `pointer` lies in its allocation, if it is in one.
  [[nodiscard]] std::optional<Place> find(const void* pointer) const;

 private:
  struct Block {
    std::unique_ptr<Allocation> allocation;
    size_t bytes;
  };

  mutable std::mutex mutex_;
  std::map<uintptr_t, Block> blocks_;
};

}  // namespace claro::runtime
