#include "runtime/residency.h"

#include <cstring>

#include "runtime/queue.h"
#include "support/arithmetic.h"

namespace claro::runtime {
namespace {

/// Calls `use(storage, range, access)` for each buffer of some work.
template <class Use>
struct Uses {
  Use use;

  void part(const Buffer* buffer, size_t offset, size_t bytes, StorageUse access) const {
    if (buffer) use(buffer->storage(), {buffer->origin() + offset, buffer->origin() + offset + bytes}, access);
  }
  void whole(const Buffer* buffer, StorageUse access) const { part(buffer, 0, buffer ? buffer->size() : 0, access); }
  void box(const MemoryBox& place, const Size3& region, StorageUse access) const {
    const size_t bytes = extent(region, place.row_pitch, place.slice_pitch);
    const bool keeps_gaps = access == StorageUse::overwrite && bytes != volume(region);
    part(place.buffer.get(), place.offset, bytes, keeps_gaps ? StorageUse::update : access);
  }

  void operator()(const Copy& work) const {
    box(work.from, work.region, StorageUse::read);
    box(work.to, work.region, StorageUse::overwrite);
  }
  void operator()(const Fill& work) const { box(work.target, work.region, StorageUse::overwrite); }
  void operator()(const Map& work) const {
    const Mapping& mapping = work.mapping;
    box({work.buffer, nullptr, mapping.offset, mapping.row_pitch, mapping.slice_pitch}, mapping.region,
        !mapping.may_write()       ? StorageUse::read
        : mapping.needs_contents() ? StorageUse::update
                                   : StorageUse::overwrite);
  }
  void operator()(const Migrate& work) const {
    if (work.flags & CL_MIGRATE_MEM_OBJECT_HOST) return;
    for (const Ref<Buffer>& buffer : work.buffers)
      whole(buffer.get(),
            work.flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? StorageUse::overwrite : StorageUse::read);
  }
  void operator()(const Launch& work) const {
    for (const Ref<Buffer>& buffer : work.buffers)
      whole(buffer.get(), buffer && (buffer->flags() & CL_MEM_READ_ONLY) ? StorageUse::read : StorageUse::update);
  }
  void operator()(const HostCall& work) const {
    for (const Ref<Buffer>& buffer : work.buffers) whole(buffer.get(), StorageUse::update);
  }
  void operator()(const Unmap&) const {}
  void operator()(const NoWork&) const {}
};

template <class Use>
void for_each_use(const Work& work, const Use& use) {
  std::visit(Uses<const Use&>{use}, work);
}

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
  const auto* launch = std::get_if<Launch>(&command.work);
  if (!launch) return;
  for (size_t offset = 0; offset + sizeof(uintptr_t) <= launch->arguments.size(); offset += sizeof(uintptr_t)) {
    uintptr_t address = 0;
    std::memcpy(&address, launch->arguments.data() + offset, sizeof address);
    if (const auto place = shared.find(reinterpret_cast<void*>(address)); place && !place->is_read_only)
      host_writes.note_reach({address, address + place->bytes_left});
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
  if (command.context().memories().size() == 1) return;
  for_each_use(command.work, [&](Storage& storage, ByteRange range, StorageUse access) {
    storage.acquire(command.queue().device(), range, access);
  });
}

}  // namespace claro::runtime
