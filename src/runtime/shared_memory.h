#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "runtime/host_writes.h"
#include "support/fork.h"

namespace claro::runtime {

class Shadow;

/// A context's allocations of SVM and of unified shared memory. Any thread may use it.
class SharedMemory {
 public:
  struct BlockPosition {
    size_t offset, bytes_left;
    bool is_mirrored;  ///< as Allocation::is_mirrored
    bool is_read_only, has_atomics;
    bool is_on_gpu;       ///< so that the GPU's own copies and fills are best for it
    const Device* owner;  ///< the one memory whose devices reach it; null if all of the context's do, and the host
    bool is_write_only;
    std::shared_ptr<Shadow> shadow;  ///< null unless kernels are checked
  };

  /// What makes an allocation one of unified shared memory.
  struct Label {
    enum class Type : uint8_t { none, host, device, shared };

    Type type = Type::none;
    Device* device = nullptr;
    cl_bitfield flags = 0;
    size_t bytes = 0;
    void* start = nullptr;
  };

  explicit SharedMemory(HostWrites& host_writes) : host_writes_(host_writes) {}

  // `memories` are the context's, and `alignment` is a power of two, or 0. They give zeros, or throw OutOfMemory.
  void* allocate(std::span<Device* const> memories, size_t bytes, size_t alignment, cl_svm_mem_flags flags);
  /// `label` lacks only its start.
  void* allocate(std::span<Device* const> memories, const Label& label, size_t alignment);
  /// Counts memory that was allocated elsewhere among its own, unless it does so already.
  void adopt(std::unique_ptr<Allocation> allocation, Label label);
  /// Undoes that, for the memory that starts at `pointer`.
  void disown(void* pointer);

  /// False if `pointer` is not what `allocate` returned.
  bool free(void* pointer);

  /// Where `pointer` lies in its allocation, if it is in one.
  [[nodiscard]] std::optional<BlockPosition> find(const void* pointer) const;
  /// All zeros unless `pointer` lies in an allocation that has one.
  [[nodiscard]] Label label_at(const void* pointer) const;
  /// The start of the freed allocation that `pointer` lies in, or null. While kernels are checked, the newest of these
  /// keep their addresses; otherwise none is known.
  [[nodiscard]] const void* find_freed(const void* pointer) const;

  /// False while every allocation has been plain host memory, so that commands need not ask.
  [[nodiscard]] bool has_distant_memory() const { return has_distant_memory_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_mirrored(const std::byte* pointer) const;

  // For an address of the host or of any device. They take effect at once, and may throw DeviceError.
  void read(const std::byte* from, std::span<std::byte> bytes) const;
  void write(std::byte* to, std::span<const std::byte> bytes) const;

  Mappings mappings;  ///< of mirrored allocations only

 private:
  struct Block {
    std::unique_ptr<Allocation> allocation;
    size_t bytes;
    cl_svm_mem_flags flags = 0;
    bool is_on_gpu = false;
    bool is_adopted = false;
    const Device* owner = nullptr;
    Label label;
    std::shared_ptr<Shadow> shadow;
  };
  using Blocks = std::map<uintptr_t, Block>;

  void* add(Device& device, Sharing sharing, size_t alignment, Block block);
  /// Null unless only its device can touch the bytes.
  [[nodiscard]] Allocation* device_allocation_at(const void* pointer) const;
  // These need the mutex.
  static const Blocks::value_type* entry_at(const Blocks& blocks, const void* pointer);
  Blocks::node_type take_out(Blocks::iterator entry);
  /// Moves those that it has no more room for to `dropped`.
  void keep_freed(Blocks::node_type freed, Blocks& dropped);

  HostWrites& host_writes_;
  mutable ForkSafeMutex mutex_;
  Blocks blocks_, freed_;
  std::deque<uintptr_t> freed_order_;
  size_t freed_bytes_ = 0;
  std::atomic<bool> has_distant_memory_ = false;
};

}  // namespace claro::runtime
