#include "runtime/shared_memory.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace claro::runtime {

void* SharedMemory::allocate(std::span<Device* const> memories, size_t bytes, size_t alignment,
                             cl_svm_mem_flags flags) {
  // Any memory will do for a CPU, so another device chooses.
  const auto choosy = std::ranges::find_if_not(memories, &Device::uses_host_memory);
  Device& device = choosy == memories.end() ? *memories.front() : **choosy;
  const size_t slack = alignment > abi::kMaxAlignment ? alignment : 0;
  std::unique_ptr<Allocation> allocation = device.allocate_or_throw(
      {.bytes = bytes + slack, .sharing = memories.size() == 1 ? Sharing::with_host : Sharing::with_all});
  if (allocation->is_mirrored()) has_had_mirror_ = true;
  const uintptr_t address = round_up(allocation->address(), std::max<size_t>(alignment, 1));
  // At once, since no command need name it before it is used.
  if (!allocation->starts_as_zeros()) allocation->clear(address - allocation->address(), bytes);
  const std::scoped_lock lock(mutex_);
  blocks_.emplace(address, Block{std::move(allocation), bytes, flags});
  return reinterpret_cast<void*>(address);
}

void SharedMemory::adopt(std::unique_ptr<Allocation> allocation, size_t bytes) {
  if (allocation->is_mirrored()) has_had_mirror_ = true;
  const uintptr_t address = allocation->address();
  const std::scoped_lock lock(mutex_);
  blocks_.emplace(address, Block{std::move(allocation), bytes, CL_MEM_READ_WRITE});
}

bool SharedMemory::free(void* pointer) {
  decltype(blocks_)::node_type freed_after_unlocking;
  const std::scoped_lock lock(mutex_);
  freed_after_unlocking = blocks_.extract(reinterpret_cast<uintptr_t>(pointer));
  if (freed_after_unlocking.empty()) return false;
  const uintptr_t start = freed_after_unlocking.key();
  const ByteRange addresses{start, start + freed_after_unlocking.mapped().bytes};
  labels_.erase(start);
  mappings.drop(addresses);
  host_writes_.drop(addresses);
  return true;
}

std::optional<SharedMemory::BlockPosition> SharedMemory::find(const void* pointer) const {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const std::scoped_lock lock(mutex_);
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return std::nullopt;
  const auto& [start, block] = *std::prev(after);
  const size_t offset = address - start;
  if (offset >= block.bytes) return std::nullopt;
  return BlockPosition{offset, block.bytes - offset, block.allocation->is_mirrored(),
                       (block.flags & CL_MEM_READ_ONLY) != 0, (block.flags & CL_MEM_SVM_ATOMICS) != 0};
}

void SharedMemory::label(const Label& label) {
  const std::scoped_lock lock(mutex_);
  labels_[reinterpret_cast<uintptr_t>(label.start)] = label;
}

SharedMemory::Label SharedMemory::label_at(const void* pointer) const {
  const std::optional<BlockPosition> place = find(pointer);
  if (!place) return {};
  const std::scoped_lock lock(mutex_);
  const auto found = labels_.find(reinterpret_cast<uintptr_t>(pointer) - place->offset);
  return found != labels_.end() ? found->second : Label();
}

bool SharedMemory::is_mirrored(const std::byte* pointer) const {
  if (!has_had_mirror_.load(std::memory_order_relaxed)) return false;
  const std::optional<BlockPosition> place = find(pointer);
  return place && place->is_mirrored;
}

}  // namespace claro::runtime
