#include "devices/cpu/checks/watched_memory.h"

#include <algorithm>
#include <bit>

#include "support/text.h"

namespace claro::cpu {

namespace concern = abi::concern;

constexpr uint64_t kSmallLogBytes = kMiB;

WatchedMemory::WatchedMemory(runtime::Reachable reachable) : Reachable(std::move(reachable)), watch{extent} {
  if (object.kind != abi::MemoryObject::Kind::local) watch.concerns = concern::kIsGlobal;
  if (is_write_only) watch.concerns |= concern::kBadReads;
  const runtime::ByteRange own{extent.start, extent.start + extent.bytes};
  if (shadow && (own.begin < shadow->addresses().begin || own.end > shadow->addresses().end)) shadow.reset();
  if (!shadow) return;

  if (std::shared_ptr<Pages> flags = shadow->written_flags()) {
    watch.written = reinterpret_cast<uintptr_t>(flags->data()) + (own.begin - shadow->addresses().begin);
    watch.concerns |= concern::kHasUnwritten;
    tables_.push_back(std::move(flags));
  }
  mapped_ = shadow->mapped();
  // The range of a mapped rectangle also holds the pixels on either side of it.
  if (object.kind == abi::MemoryObject::Kind::image)
    std::erase_if(mapped_, [&](const auto& each) { return each.range.begin > own.begin || each.range.end < own.end; });
  for (const auto& [range, may_write] : mapped_)
    if (range.overlaps(own)) watch.concerns |= concern::kBadWrites | (may_write ? concern::kBadReads : 0);
}

void WatchedMemory::watch_races(const abi::RaceNeeds& needs, const GlobalStamps& stamps, const LaunchView& launch) {
  const bool is_constant = extent.writable_bytes == 0 && !launch.code.variant.overlapping_buffers;
  if (needs.logs == 0 || !shadow || extent.bytes == 0 || is_constant) return;
  const auto give_up = [&] {
    launch.checking->tell_unchecked(printable(cat("races on a buffer of ", extent.bytes, " bytes in kernel '",
                                                  launch.code.kernel.name, "', for lack of room")));
  };
  // Objects that may overlap have the logs of all their buffer in common.
  const bool is_apart = launch.code.layout.checks.other_memory.logs == 0;
  const auto [begin, end] =
      is_apart ? runtime::ByteRange{extent.start, extent.start + extent.bytes} : shadow->addresses();
  const uint64_t offset = extent.start - begin, whole_bytes = end - begin, granules = extent.bytes / needs.granule;
  uint64_t stamps_in_log = divide_up(whole_bytes, needs.granule), first = offset / needs.granule, reached = granules;
  if (abi::has_windows(needs.granule)) {
    // Its log is no larger than the buffer, unless it is small anyway.
    const uint64_t window = std::bit_floor(std::max(whole_bytes, kSmallLogBytes) / sizeof(uint32_t)) * needs.granule;
    watch.window_bias = offset;
    watch.window_shift = std::countr_zero(window);
    reached = stamps_in_log = std::min(stamps_in_log, window / needs.granule) + abi::kMostStampsAtOnce;
    first = 0;
  }
  if (offset % needs.granule != 0 ||
      (reached * sizeof(uint32_t) > abi::kSmallBufferBytes && !launch.code.variant.large_buffers))
    return give_up();
  constexpr uint64_t kGranulesOfItem = 16;
  const bool is_dense = volume(launch.range.global) >= granules / kGranulesOfItem;
  // Three logs and the flags would take four times a buffer's size. So reads and atomics then share one, at the price
  // of a call for each that meets a rival of its own kind.
  const bool shares_log = (watch.concerns & concern::kHasUnwritten) != 0 &&
                          std::popcount(needs.logs) == abi::kGlobalLogCount && needs.granule <= sizeof(uint32_t);
  try {
    for (unsigned log = 0; log < abi::kGlobalLogCount; ++log) {
      if ((needs.logs >> log & 1) == 0) continue;
      const unsigned number = shares_log ? std::min(log, static_cast<unsigned>(abi::GlobalLog::reader)) : log;
      tables_.push_back(
          shadow->log({number, needs.granule, begin, end}, stamps_in_log * sizeof(uint32_t), stamps.era(), is_dense));
      watch.logs[log] = reinterpret_cast<uintptr_t>(tables_.back()->data()) + first * sizeof(uint32_t);
    }
  } catch (const std::bad_alloc&) {
    return give_up();
  }
  watch.concerns |= concern::kMayRace;
}

void WatchedMemory::end_launch() {
  tables_.clear();
  if (shadow) shadow->trim();
}

std::array<int64_t, 2> WatchedMemory::own_part_of(runtime::ByteRange addresses) const {
  const auto offset_of = [&](uint64_t address) -> int64_t {
    return std::clamp(address, extent.start, extent.start + extent.bytes) - extent.start;
  };
  return {offset_of(addresses.begin), offset_of(addresses.end)};
}

std::optional<std::array<int64_t, 2>> WatchedMemory::mapping_against(abi::Act act, uint64_t offset,
                                                                     uint64_t bytes) const {
  for (const auto& [range, may_write] : mapped_)
    if ((may_write || abi::writes(act)) && range.overlaps({extent.start + offset, extent.start + offset + bytes}))
      return own_part_of(range);
  return std::nullopt;
}

std::array<int64_t, 2> WatchedMemory::written_by_host() const {
  return own_part_of(shadow ? shadow->written_by_host() : runtime::ByteRange{});
}

}  // namespace claro::cpu
