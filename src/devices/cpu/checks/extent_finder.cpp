#include "devices/cpu/checks/extent_finder.h"

#include <algorithm>
#include <optional>

#include "runtime/shadow_updates.h"

namespace claro::cpu {

// The arguments are those of the family's root, since that is where a block's captured pointers come from.
ExtentFinder::ExtentFinder(const LaunchCheck& launch, uint64_t local_memory)
    : launch_(launch), known_(launch.launch_.checking->arguments) {
  using Kind = abi::MemoryObject::Kind;
  std::erase_if(known_, [](const runtime::Reachable& each) { return each.object.kind == Kind::local; });
  known_.push_back({{local_memory, launch.launch_.local_bytes, launch.launch_.local_bytes}, {Kind::local}});
  known_.push_back(static_cast<const runtime::Reachable&>(launch.variables_));
}

const abi::Watch& ExtentFinder::find(uint64_t address) {
  if (last_ && last_->extent.start < address && address < last_->extent.start + last_->extent.bytes) return *last_;

  const runtime::SharedMemory& shared_memory = *launch_.launch_.checking->shared_memory;
  std::optional<runtime::Reachable> hull;
  const auto include = [&](const runtime::Reachable& candidate) {
    const abi::Extent& extent = candidate.extent;
    if (extent.object == abi::kUnknownObject || extent.bytes == 0 || address - extent.start > extent.bytes) return;
    if (!hull) hull = candidate;
    if (extent.bytes > hull->extent.bytes)
      std::tie(hull->object, hull->shadow) = std::tie(candidate.object, candidate.shadow);
    hull->is_write_only &= candidate.is_write_only;
    const uint64_t start = std::min(hull->extent.start, extent.start);
    const uint64_t bytes = std::max(hull->extent.start + hull->extent.bytes, extent.start + extent.bytes) - start;
    hull->extent = {start, bytes, (hull->extent.writable_bytes | extent.writable_bytes) != 0 ? bytes : 0};
  };
  const runtime::Reachable shared = runtime::shared_memory_at(shared_memory, address);
  std::ranges::for_each(known_, include);
  include(shared);
  include(runtime::shared_memory_at(shared_memory, address - 1));
  if (shared.is_freed()) hull = shared;
  if (!hull) {
    runtime::stop_watching_writes(address);
    return kAnyMemoryWatch;
  }

  const abi::Watch*& entry = by_bounds_[{hull->extent.start, hull->extent.bytes}];
  if (!entry) {
    hull->extent.object = abi::kFirstFoundObject + found_.size();
    WatchedMemory& watched = found_.emplace_back(std::move(*hull));
    watched.watch_races(launch_.tables_.other_memory, launch_.stamps_, launch_.launch_);
    entry = &watched.watch;
  }
  last_ = entry;
  return *entry;
}

}  // namespace claro::cpu
