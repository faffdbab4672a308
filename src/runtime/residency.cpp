#include "runtime/residency.h"

#include <cstring>

#include "runtime/buffer_uses.h"
#include "runtime/queue.h"

namespace claro::runtime {
namespace {

/// What the host wrote goes back to the memory that it was mapped from, even if another device's queue unmaps it.
const Unmap* unmap_for_other_memory(const Command& command) {
  const auto* unmap = std::get_if<Unmap>(&command.work);
  if (!unmap || !unmap->buffer || !unmap->mapping.may_write()) return nullptr;
  const Device& mapper = unmap->mapping.device->memory_owner();
  return !mapper.uses_host_memory() && &mapper != &command.queue().device().memory_owner() ? unmap : nullptr;
}

void write_back(const Buffer& buffer, const Mapping& mapping) {
  Allocation& allocation = buffer.storage().on(*mapping.device);
  for (size_t slice = 0; slice < mapping.region[2]; ++slice) {
    for (size_t row = 0; row < mapping.region[1]; ++row) {
      const size_t start = slice * mapping.slice_pitch + row * mapping.row_pitch;
      allocation.write(buffer.origin() + mapping.offset + start, {mapping.pointer + start, mapping.region[0]});
    }
  }
}

void note_writes_to_mapped_memory(const Command& command) {
  HostWrites& host_writes = command.context().host_writes;
  if (host_writes.is_empty() || std::holds_alternative<Map>(command.work)) return;
  for_each_use(command.work, [&](Storage& storage, ByteRange range, StorageUse access) {
    if (access != StorageUse::read) host_writes.note_write(storage, range);
  });
  const SharedMemory& shared = command.context().shared_memory;
  for (const Work& step : steps_of(command.work)) {
    const auto* launch = std::get_if<Launch>(&step);
    if (!launch) continue;
    for (size_t offset = 0; offset + sizeof(uintptr_t) <= launch->arguments.size(); offset += sizeof(uintptr_t)) {
      uintptr_t address = 0;
      std::memcpy(&address, launch->arguments.data() + offset, sizeof address);
      if (const auto place = shared.find(reinterpret_cast<void*>(address)); place && !place->is_read_only)
        host_writes.note_reach({address, address + place->bytes_left});
    }
  }
}

}  // namespace

bool has_buffers_at_hand(const Command& command) {
  if (command.context().memories().size() == 1) return true;
  bool at_hand = !unmap_for_other_memory(command);
  for_each_use(command.work, [&](Storage& storage, ByteRange range, StorageUse access) {
    at_hand = at_hand && storage.is_current(command.queue().device(), range, access);
  });
  return at_hand;
}

void gather_buffers(const Command& command) {
  if (const Unmap* unmap = unmap_for_other_memory(command)) {
    command.context().host_writes.note_unmap(unmap->mapping.pointer, unmap->buffer.get(), unmap->is_last);
    write_back(*unmap->buffer, unmap->mapping);
  }
  note_writes_to_mapped_memory(command);
  const Device& device = command.queue().device();
  for (const Work& step : steps_of(command.work)) {
    const bool may_stray = std::holds_alternative<Launch>(step) || std::holds_alternative<HostCall>(step);
    for_each_use(step, [&](Storage& storage, ByteRange range, StorageUse access) {
      if (may_stray) storage.clear_blanks(device);
      storage.acquire(device, range, access);
    });
  }
}

}  // namespace claro::runtime
