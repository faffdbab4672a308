#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/mappings.h"
#include "support/fork.h"

namespace claro::runtime {

/// `discard` writes nothing, and needs nothing of what is there.
enum class StorageUse { read, update, overwrite, discard };

/// A buffer's bytes: an allocation in each memory that has needed them, and which of those are current, range by
/// range, so that devices may write to different sub-buffers at once. Bytes that nothing has written are blank: they
/// are cleared when they are first needed. Any thread may use it.
class Storage {
 public:
  /// Throws OutOfMemory.
  Storage(std::span<Device* const> memories, const AllocationRequest& request);

  /// The first call for a memory allocates, and may throw OutOfMemory.
  Allocation& on(const Device& device) { return only_ ? *only_ : replica_on(device); }

  [[nodiscard]] bool has_replicas() const { return !only_; }

  /// Whether `acquire` would copy nothing.
  [[nodiscard]] bool is_current(const Device& device, ByteRange range, StorageUse access) const;
  /// Makes `range` current on `device`, and stale elsewhere unless it is only read. Throws DeviceError.
  void acquire(const Device& device, ByteRange range, StorageUse access) {
    if (!only_ || has_blanks_.load(std::memory_order_acquire)) update_runs(device, range, access);
  }
  /// For a user that may stray from its range: what it wrote to blank bytes would be cleared later.
  void clear_blanks(const Device& device) {
    if (only_) acquire(device, {0, request_.bytes}, StorageUse::read);
  }

  /// Where the application has seen the bytes in host memory that commands write to, or null.
  [[nodiscard]] const std::byte* exposed() const { return exposed_.load(std::memory_order_relaxed); }
  void expose(const std::byte* start) { exposed_.store(start, std::memory_order_relaxed); }

 private:
  /// A bit for each memory. None is set for blank bytes.
  using Holders = uint64_t;

  [[nodiscard]] size_t index_of(const Device& device) const;
  Allocation& replica_on(const Device& device);
  void update_runs(const Device& device, ByteRange range, StorageUse access);
  // These need the mutex.
  Allocation& replica(size_t index);
  void copy(size_t from, size_t to, ByteRange range);
  std::map<size_t, Holders>::iterator split_at(size_t offset);

  std::span<Device* const> memories_;
  AllocationRequest request_;
  std::unique_ptr<Allocation> only_;      ///< null if there are several memories to keep in step
  std::atomic<bool> has_blanks_ = false;  ///< in `only_`, which else needs no runs
  std::atomic<const std::byte*> exposed_;

  mutable ForkSafeMutex mutex_;
  std::vector<std::unique_ptr<Allocation>> replicas_;
  std::map<size_t, Holders> runs_;  ///< by where each starts; the last entry only marks the end
};

}  // namespace claro::runtime
