#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/mappings.h"
#include "support/fork.h"

namespace claro::runtime {

enum class StorageUse { read, update, overwrite };

/// A buffer's bytes: an allocation in each memory that has needed them, and which of those are current, range by
/// range, so that devices may write to different sub-buffers at once. Any thread may use it.
class Storage {
 public:
  /// Throws OutOfMemory.
  Storage(std::span<Device* const> memories, const AllocationRequest& request);

  /// The first call for a memory allocates, and may throw OutOfMemory.
  Allocation& on(const Device& device) { return only_ ? *only_ : replica_on(device); }

  /// Whether `acquire` would copy nothing.
  [[nodiscard]] bool is_current(const Device& device, ByteRange range, StorageUse access) const;
  /// Makes `range` current on `device`, and stale elsewhere unless it is only read. Throws DeviceError.
  void acquire(const Device& device, ByteRange range, StorageUse access);

 private:
  /// A bit for each memory. None is set for bytes that nothing has written.
  using Holders = uint64_t;

  [[nodiscard]] size_t index_of(const Device& device) const;
  Allocation& replica_on(const Device& device);
  // These need the mutex.
  Allocation& replica(size_t index);
  void copy(size_t from, size_t to, ByteRange range);
  std::map<size_t, Holders>::iterator split_at(size_t offset);

  std::span<Device* const> memories_;
  AllocationRequest request_;
  std::unique_ptr<Allocation> only_;  ///< null if there are several memories to keep in step

  mutable ForkSafeMutex mutex_;
  std::vector<std::unique_ptr<Allocation>> replicas_;
  std::map<size_t, Holders> runs_;  ///< by where each starts; the last entry only marks the end
};

}  // namespace claro::runtime
