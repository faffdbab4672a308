#include "runtime/host_writes.h"

#include <algorithm>

#include "runtime/buffer.h"

namespace claro::runtime {

void HostWrites::forget_if(const auto& holds) {
  if (is_empty()) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, holds);
  is_empty_ = entries_.empty();
}

std::vector<Mapping> HostWrites::note_map(const Mapping& mapping, const Buffer* buffer) {
  std::vector<Mapping> written;
  const std::scoped_lock lock(mutex_);
  for (const Entry& each : entries_)
    if (each.mapping.device == mapping.device && each.mapping.addresses().overlaps(mapping.addresses()))
      written.push_back(each.mapping);
  if (mapping.may_write()) entries_.push_back({mapping, buffer});
  is_empty_ = entries_.empty();
  return written;
}

std::vector<Mapping> HostWrites::note_unmap(const void* pointer, const Buffer* buffer, bool is_last) {
  std::vector<Mapping> written;
  forget_if([&](const Entry& each) {
    if (each.mapping.pointer != pointer || each.buffer != buffer) return false;
    written.push_back(each.mapping);
    return is_last;
  });
  return written;
}

bool HostWrites::has(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(entries_, [&](const Entry& each) { return each.mapping.pointer == pointer; });
}

void HostWrites::note_write(const Storage& storage, ByteRange offsets) {
  forget_if([&](const Entry& each) {
    if (!each.buffer || &each.buffer->storage() != &storage) return false;
    const size_t start = each.buffer->origin() + each.mapping.offset;
    return offsets.overlaps({start, start + each.mapping.bytes()});
  });
}

void HostWrites::note_reach(ByteRange addresses) {
  forget_if([&](const Entry& each) {
    const ByteRange mapped = each.mapping.addresses();
    return mapped.begin <= addresses.begin && mapped.end >= addresses.end;
  });
}

void HostWrites::drop(const Buffer& buffer) {
  forget_if([&](const Entry& each) { return each.buffer == &buffer; });
}

void HostWrites::drop(ByteRange addresses) {
  forget_if([&](const Entry& each) { return each.mapping.addresses().overlaps(addresses); });
}

}  // namespace claro::runtime
