#include "runtime/checking.h"

#include "runtime/shared_memory.h"

namespace claro::runtime {

Reachable shared_memory_at(const SharedMemory& memory, uint64_t address) {
  const std::optional<SharedMemory::BlockPosition> place = memory.find(reinterpret_cast<const void*>(address));
  if (!place) return {abi::kAnyMemory};
  const uint64_t bytes = place->offset + place->bytes_left;
  return {{address - place->offset, bytes, place->is_read_only ? 0 : bytes}, {abi::MemoryObject::Kind::svm}};
}

}  // namespace claro::runtime
