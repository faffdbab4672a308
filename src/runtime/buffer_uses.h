#pragma once

#include "runtime/work.h"
#include "support/arithmetic.h"

namespace claro::runtime {

template <class Use>
struct BufferUses {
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
            work.flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? StorageUse::discard : StorageUse::read);
  }
  void operator()(const Launch& work) const {
    for (const Ref<Buffer>& buffer : work.buffers)
      whole(buffer.get(), buffer && (buffer->flags() & CL_MEM_READ_ONLY) ? StorageUse::read : StorageUse::update);
  }
  void operator()(const HostCall& work) const {
    for (const Ref<Buffer>& buffer : work.buffers) whole(buffer.get(), StorageUse::update);
  }
  void operator()(const Replay& work) const {
    for (const Work& step : work.recording->steps) std::visit(*this, step);
  }
  void operator()(const Unmap&) const {}
  void operator()(const NoWork&) const {}
};

/// Calls `use(storage, range, access)` for each buffer of some work.
template <class Use>
void for_each_use(const Work& work, const Use& use) {
  std::visit(BufferUses<const Use&>{use}, work);
}

}  // namespace claro::runtime
