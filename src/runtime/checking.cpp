#include "runtime/checking.h"

#include "runtime/shared_memory.h"

namespace claro::runtime {

Reachable shared_memory_at(const SharedMemory& memory, uint64_t address) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  if (const void* freed = memory.find_freed(pointer))
    return {{reinterpret_cast<uint64_t>(freed)}, {abi::MemoryObject::Kind::svm}};
  const std::optional<SharedMemory::BlockPosition> place = memory.find(pointer);
  if (!place) return {abi::kAnyMemory};
  const uint64_t bytes = place->offset + place->bytes_left;
  return {{address - place->offset, bytes, place->is_read_only ? 0 : bytes},
          {abi::MemoryObject::Kind::svm},
          place->shadow,
          place->is_write_only};
}

}  // namespace claro::runtime
