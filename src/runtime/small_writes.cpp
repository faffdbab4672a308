#include "runtime/small_writes.h"

#include "runtime/buffer_uses.h"

namespace claro::runtime {
namespace {

/// As much as CUDA takes at once.
constexpr size_t kSmallBytes = 64 * kKiB;

ByteRange addresses_of(const MemoryBox& place, const Size3& region) {
  const uintptr_t start = reinterpret_cast<uintptr_t>(place.host) + place.offset;
  return {start, start + extent(region, place.row_pitch, place.slice_pitch)};
}

void for_each_host_target(const Work& work, const auto& visit) {
  if (const auto* map = std::get_if<Map>(&work)) return visit(map->mapping.addresses());
  if (const auto* copy = std::get_if<Copy>(&work); copy && !copy->to.buffer)
    return visit(addresses_of(copy->to, copy->region));
  if (const auto* fill = std::get_if<Fill>(&work); fill && !fill->target.buffer)
    return visit(addresses_of(fill->target, fill->region));
  for_each_use(work, [&](const Storage& storage, ByteRange range, StorageUse access) {
    const auto start = reinterpret_cast<uintptr_t>(storage.exposed());
    // A read may bring the bytes there from another memory.
    if (start != 0 && (access != StorageUse::read || storage.has_replicas()))
      visit(ByteRange{start + range.begin, start + range.end});
  });
}

}  // namespace

std::optional<ByteRange> small_source_of(const Work& work, const Context& context) {
  const auto* copy = std::get_if<Copy>(&work);
  if (!copy || copy->from.buffer || volume(copy->region) > kSmallBytes ||
      context.shared_memory.find(copy->from.host + copy->from.offset))
    return std::nullopt;
  return addresses_of(copy->from, copy->region);
}

void take_source(Copy& copy) {
  const auto [bytes, rows, slices] = copy.region;
  const MemoryBox& from = copy.from;
  copy.taken.allocate(volume(copy.region));
  std::byte* next = copy.taken.data();
  for (size_t slice = 0; slice < slices; ++slice)
    for (size_t row = 0; row < rows; ++row)
      next = std::copy_n(from.host + from.offset + slice * from.slice_pitch + row * from.row_pitch, bytes, next);
  copy.from = {.host = copy.taken.data(), .row_pitch = bytes, .slice_pitch = bytes * rows};
}

bool involves_host(const Work& work) {
  return std::ranges::any_of(steps_of(work), [](const Work& step) {
    const auto* launch = std::get_if<Launch>(&step);
    return launch ? launch->meets_host : std::holds_alternative<HostCall>(step);
  });
}

constinit IntrusiveList<HostTargets, &HostTargets::link_> HostTargets::listed_;
constinit ByteRange HostTargets::bounds_{};

void HostTargets::find_in(const Work& work) {
  size_t count = 0;
  for (const Work& step : steps_of(work)) for_each_host_target(step, [&](ByteRange) { ++count; });
  if (count == 0) return;
  ranges_.allocate(count);
  size_t index = 0;  // another thread may map a buffer in between
  for (const Work& step : steps_of(work))
    for_each_host_target(step, [&](ByteRange range) {
      if (index < count) ranges_[index++] = range;
    });
}

bool HostTargets::overlap(ByteRange addresses) const {
  return std::ranges::any_of(ranges_, [&](const ByteRange& range) { return range.overlaps(addresses); });
}

void HostTargets::list() {
  if (ranges_.size() == 0) return;
  if (listed_.empty()) bounds_ = ranges_[0];
  for (const ByteRange& range : ranges_)
    bounds_ = {std::min(bounds_.begin, range.begin), std::max(bounds_.end, range.end)};
  listed_.push_back(*this);
}

void HostTargets::unlist() {
  if (ranges_.size() != 0) listed_.remove(*this);
}

bool HostTargets::any_listed_overlap(ByteRange addresses) {
  if (!bounds_.overlaps(addresses)) return false;
  for (const HostTargets* each = listed_.back(); each; each = each->link_.previous)
    if (each->overlap(addresses)) return true;
  return false;
}

}  // namespace claro::runtime
