#include "runtime/shared_memory.h"

#include "support/arithmetic.h"

namespace claro::runtime {

void* SharedMemory::allocate(Device& device, size_t bytes, size_t alignment) {
  const size_t slack = alignment > abi::kMaxAlignment ? alignment : 0;
  std::unique_ptr<Allocation> allocation = device.allocate({bytes + slack});
  if (!allocation) return nullptr;
  const uintptr_t address = round_up(allocation->address(), std::max<size_t>(alignment, 1));
  const std::scoped_lock lock(mutex_);
  blocks_.emplace(address, Block{std::move(allocation), bytes});
  return reinterpret_cast<void*>(address);
}

bool SharedMemory::free(void* pointer) {
  decltype(blocks_)::node_type freed_after_unlocking;
  const std::scoped_lock lock(mutex_);
  freed_after_unlocking = blocks_.extract(reinterpret_cast<uintptr_t>(pointer));
  return !freed_after_unlocking.empty();
}

std::optional<SharedMemory::Place> SharedMemory::find(const void* pointer) const {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const std::scoped_lock lock(mutex_);
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return std::nullopt;
  const auto& [start, block] = *std::prev(after);
  const size_t offset = address - start;
  return offset < block.bytes ? std::optional(Place{offset, block.bytes - offset}) : std::nullopt;
}

}  // namespace claro::runtime
