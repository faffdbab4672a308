#include "runtime/storage.h"

#include <algorithm>
#include <bit>

#include "support/arithmetic.h"
#include "support/pages.h"

namespace claro::runtime {
namespace {

std::unique_ptr<Allocation> allocate_filled(Device& device, AllocationRequest request) {
  if (request.host_storage && !request.is_shared && !device.uses_host_memory()) request.contents = request.host_storage;
  return device.allocate_or_throw(request);
}

bool needs_contents(StorageUse access) { return access == StorageUse::read || access == StorageUse::update; }

}  // namespace

Storage::Storage(std::span<Device* const> memories, const AllocationRequest& request)
    : memories_(memories), request_(request), exposed_(request.host_storage) {
  request_.contents = nullptr;
  if (memories.size() == 1 || request.is_shared) {
    only_ = allocate_filled(*memories.front(), request);
    has_blanks_ = !request.contents && !request.host_storage && !only_->starts_as_zeros();
    if (has_blanks_) runs_ = {{0, 0}, {request.bytes, 0}};
    return;
  }
  replicas_.resize(memories.size());
  runs_ = {{0, 0}, {request.bytes, 0}};
  if (!request.contents && !request.host_storage) return;
  const auto host = std::ranges::find_if(memories, &Device::uses_host_memory);
  const size_t home = request.host_storage && host != memories.end() ? host - memories.begin() : 0;
  replicas_[home] = allocate_filled(*memories[home], request);
  runs_[0] = Holders{1} << home;
}

size_t Storage::index_of(const Device& device) const {
  return std::ranges::find(memories_, &device.memory_owner()) - memories_.begin();
}

Allocation& Storage::replica_on(const Device& device) {
  const std::scoped_lock lock(mutex_);
  return replica(index_of(device));
}

Allocation& Storage::replica(size_t index) {
  if (only_) return *only_;
  std::unique_ptr<Allocation>& made = replicas_[index];
  if (made) return *made;
  made = memories_[index]->allocate_or_throw(request_);
  // A map that invalidates shows the host's replica as it is.
  if (memories_[index]->uses_host_memory() && !made->starts_as_zeros()) made->clear(0, request_.bytes);
  return *made;
}

bool Storage::is_current(const Device& device, ByteRange range, StorageUse access) const {
  if (only_ || !needs_contents(access)) return true;
  const Holders own = Holders{1} << index_of(device);
  const std::scoped_lock lock(mutex_);
  return std::all_of(std::prev(runs_.upper_bound(range.begin)), runs_.lower_bound(std::max(range.end, range.begin + 1)),
                     [&](const auto& run) { return run.second == 0 || (run.second & own) != 0; });
}

void Storage::update_runs(const Device& device, ByteRange range, StorageUse access) {
  if (range.begin == range.end) return;
  const size_t index = index_of(device);
  const Holders own = Holders{1} << index;
  const std::scoped_lock lock(mutex_);
  Allocation& allocation = replica(index);
  const auto first = split_at(range.begin), last = split_at(range.end);
  for (auto run = first; run != last; ++run) {
    Holders& holders = run->second;
    const ByteRange part{run->first, std::next(run)->first};
    if (holders == 0 && access == StorageUse::discard) continue;
    if (needs_contents(access) && holders == 0 && !allocation.starts_as_zeros())
      allocation.clear(part.begin, part.end - part.begin);
    if (needs_contents(access) && holders != 0 && (holders & own) == 0) copy(std::countr_zero(holders), index, part);
    holders = access == StorageUse::read ? holders | own : own;
  }
  for (auto run = first == runs_.begin() ? std::next(first) : first; run->first <= range.end;) {
    if (run->first == request_.bytes) break;
    run = run->second == std::prev(run)->second ? runs_.erase(run) : std::next(run);
  }
  if (runs_.size() == 2 && runs_.begin()->second != 0) has_blanks_.store(false, std::memory_order_release);
}

std::map<size_t, Storage::Holders>::iterator Storage::split_at(size_t offset) {
  return runs_.try_emplace(offset, std::prev(runs_.upper_bound(offset))->second).first;
}

void Storage::copy(size_t from, size_t to, ByteRange range) {
  Allocation &source = *replicas_[from], &target = *replicas_[to];
  const size_t bytes = range.end - range.begin;
  if (memories_[from]->uses_host_memory()) return target.write(range.begin, {source.host_view() + range.begin, bytes});
  if (memories_[to]->uses_host_memory()) return source.read(range.begin, {target.host_view() + range.begin, bytes});
  const Pages bounce(std::min<size_t>(bytes, 256 * kMiB));
  for (size_t offset = range.begin; offset < range.end; offset += bounce.size()) {
    const std::span part(bounce.data(), std::min(bounce.size(), range.end - offset));
    source.read(offset, part);
    target.write(offset, part);
  }
}

}  // namespace claro::runtime
