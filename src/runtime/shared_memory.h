#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "runtime/host_writes.h"
#include "support/fork.h"

namespace claro::runtime {

/// A context's SVM allocations. Any thread may use it.
class SharedMemory {
 public:
  struct BlockPosition {
    size_t offset, bytes_left;
    bool is_mirrored;  ///< as Allocation::is_mirrored
    bool is_read_only, has_atomics;
  };

  /// What makes an allocation one of unified shared memory.
  struct Label {
    void* start = nullptr;
    size_t bytes = 0;
    cl_uint type = 0;
    cl_device_id device = nullptr;
    cl_bitfield flags = 0;
  };

  explicit SharedMemory(HostWrites& host_writes) : host_writes_(host_writes) {}

  /// `memories` are the context's, and `alignment` is a power of two, or 0. The bytes are zeros. Throws OutOfMemory.
  void* allocate(std::span<Device* const> memories, size_t bytes, size_t alignment, cl_svm_mem_flags flags);
  /// Counts memory that was allocated elsewhere among its own, unless it does so already.
  void adopt(std::unique_ptr<Allocation> allocation, size_t bytes);
  /// False if `pointer` is not what `allocate` returned.
  bool free(void* pointer);
  /// Where `pointer` lies in its allocation, if it is in one.
  [[nodiscard]] std::optional<BlockPosition> find(const void* pointer) const;

  /// It lasts until the allocation is freed.
  void label(const Label& label);
  /// All zeros unless `pointer` lies in an allocation that has one.
  [[nodiscard]] Label label_at(const void* pointer) const;

  [[nodiscard]] bool is_mirrored(const std::byte* pointer) const;
  /// Whether `pointer` now stands for the device's side of a mirrored allocation.
  [[nodiscard]] bool is_on_device(const std::byte* pointer) const {
    return is_mirrored(pointer) && !mappings.covers(pointer);
  }

  Mappings mappings;  ///< of mirrored allocations only

 private:
  struct Block {
    std::unique_ptr<Allocation> allocation;
    size_t bytes;
    cl_svm_mem_flags flags;
  };

  HostWrites& host_writes_;
  mutable ForkSafeMutex mutex_;
  std::map<uintptr_t, Block> blocks_;
  std::map<uintptr_t, Label> labels_;
  std::atomic<bool> has_had_mirror_ = false;
};

}  // namespace claro::runtime
