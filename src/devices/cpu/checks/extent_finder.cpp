#include "devices/cpu/checks/extent_finder.h"

#include <algorithm>
#include <optional>

namespace claro::cpu {

// The arguments are those of the family's root, since that is where a block's captured pointers come from.
ExtentFinder::ExtentFinder(const LaunchView& launch, uint64_t local_memory)
    : known_(launch.checking->arguments), shared_memory_(*launch.checking->shared_memory) {
  using Kind = abi::MemoryObject::Kind;
  std::erase_if(known_, [](const runtime::Reachable& each) { return each.object.kind == Kind::local; });
  const auto add = [&](uint64_t start, uint64_t bytes, Kind kind) {
    known_.push_back({{start, bytes, bytes}, {kind}});
  };
  add(local_memory, launch.local_bytes, Kind::local);
  add(launch.program_variables, launch.checking->variable_bytes, Kind::program_scope);
}

const abi::Extent& ExtentFinder::find(uint64_t address) {
  if (last_ && last_->start < address && address < last_->start + last_->bytes) return *last_;

  std::optional<runtime::Reachable> hull;
  const auto include = [&](const runtime::Reachable& candidate) {
    const abi::Extent& extent = candidate.extent;
    if (extent.object == abi::kUnknownObject || extent.bytes == 0 || address - extent.start > extent.bytes) return;
    if (!hull) hull = candidate;
    if (extent.bytes > hull->extent.bytes) hull->object = candidate.object;
    const uint64_t start = std::min(hull->extent.start, extent.start);
    const uint64_t bytes = std::max(hull->extent.start + hull->extent.bytes, extent.start + extent.bytes) - start;
    hull->extent = {start, bytes, (hull->extent.writable_bytes | extent.writable_bytes) != 0 ? bytes : 0};
  };
  const runtime::Reachable shared = runtime::shared_memory_at(shared_memory_, address);
  std::ranges::for_each(known_, include);
  include(shared);
  include(runtime::shared_memory_at(shared_memory_, address - 1));
  if (shared.is_freed()) hull = shared;
  if (!hull) return abi::kAnyMemory;

  const abi::Extent*& entry = by_bounds_[{hull->extent.start, hull->extent.bytes}];
  if (!entry) {
    hull->extent.object = abi::kFirstFoundObject + found_.size();
    entry = &found_.emplace_back(std::move(*hull)).extent;
  }
  last_ = entry;
  return *entry;
}

}  // namespace claro::cpu
