#include "layer/order/pending_transfers.h"

#include <algorithm>
#include <ranges>

#include "support/arithmetic.h"
#include "support/pages.h"
#include "support/text.h"

namespace claro::layer {
namespace {

constexpr size_t kMostPending = 1024;
constexpr const char* kWaitFirst = "make the call blocking, or first wait with clWaitForEvents or clFinish";
constexpr const char* kTooMany =
    "the host's use of the memory of non-blocking transfers, beyond 1,024 that are pending";
constexpr const char* kSampled =
    "most of the memory of pending transfers, after the first 1,024 or the first 64 MiB from one place";

/// Those that hold nothing else. A signal could not be delivered on a stack that is protected.
Region pages_within(const Region& addresses) {
  constexpr uint64_t kLargestStack = 64 * kMiB;
  const uint64_t first = round_up(addresses.start, kPageBytes), end = round_down(addresses.end(), kPageBytes);
  const bool may_be_stack = addresses.start - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < kLargestStack;
  return addresses.is_line() && first < end && !may_be_stack ? Region::line(first, end - first) : Region();
}

/// A few short stretches, spread evenly.
Region sample_of(const Region& addresses) {
  constexpr uint64_t kStretches = 8, kStretchBytes = 256;
  if (addresses.is_line())
    return {addresses.start, kStretchBytes, kStretches, (addresses.row_bytes - kStretchBytes) / (kStretches - 1)};
  const uint64_t rows = std::min(addresses.rows, kStretches);
  return {addresses.start, std::min(addresses.row_bytes, kStretchBytes), rows,
          addresses.rows / rows * addresses.row_pitch};
}

}  // namespace

void PendingTransfers::make_way_for(const CommandRef& command, Outbox& outbox) {
  for (const HostUse& use : command->effects.host_uses) {
    const Region hull = use.region.hull();
    const bool is_near = hull.start < highest_ && lowest_ < hull.end();
    for (Watch& watch : std::span(watches_).first(is_near ? watches_.size() : 0)) {
      if (!hull.overlaps(watch.addresses.hull()) ||
          (watch.role == Watch::Role::source && use.kind == HostUse::Kind::source))
        continue;
      verify(watch, outbox);
      if (watch.trap) watch.trap->lift_guard();
      if (use.kind != HostUse::Kind::unmapped) continue;
      watch.is_reported |= watch.trap && watch.trap->has_sprung();
      watch.trap.reset();
    }
    if (uses_.size() % 32 == 0) std::erase_if(uses_, [](const Use& each) { return each.command->has_finished; });
    if (uses_.size() == 2 * kMostPending) {
      // The oldest stand for more memory than they use, until they have finished.
      for (const Use& older : std::span(uses_).first(kMostPending)) {
        Use& newer = uses_[&older - uses_.data() + kMostPending];
        const uint64_t start = std::min(older.region.start, newer.region.start);
        newer.region = Region::line(start, std::max(older.region.end(), newer.region.end()) - start);
        newer.kind = older.kind == newer.kind ? newer.kind : HostUse::Kind::backing;
      }
      uses_.erase(uses_.begin(), uses_.begin() + kMostPending);
    }
    uses_.push_back({{hull, use.kind}, command});
  }
}

bool PendingTransfers::is_in_use(const Region& addresses, const Command* apart, bool by_writer) const {
  return std::ranges::any_of(uses_, [&, hull = addresses.hull()](const Use& use) {
    return use.region.overlaps(hull) && !use.command->has_finished && use.command.get() != apart &&
           !(by_writer && use.kind == HostUse::Kind::source);
  });
}

PendingTransfers::Watch* PendingTransfers::add_watch(Watch::Role role, const Region& addresses, const Command& command,
                                                     Outbox& outbox) {
  if (addresses.empty() || command.is_blocking) return nullptr;
  if (watches_.size() == kMostPending) {
    outbox.gaps.push_back(kTooMany);
    return nullptr;
  }
  lowest_ = std::min(addresses.start, watches_.empty() ? UINT64_MAX : lowest_);
  highest_ = std::max(addresses.end(), watches_.empty() ? 0 : highest_);
  return &watches_.emplace_back(role, addresses, command.origin, command.stamp);
}

void PendingTransfers::set_trap(Watch& watch, Outbox& outbox) {
  watch.trap = std::make_unique<Trap>(watch.addresses, Trap::Cause::not_awaited, watch.origin);
  if (!watch.trap->watch_words())
    outbox.gaps.push_back(
        "whether each non-blocking read or map is waited for before its use, for want of a watchpoint");
}

/// That takes several times as long as the transfer, so a site that streams data is soon only sampled.
void PendingTransfers::note_memory(Watch& watch, const Command& command, Outbox& outbox) {
  constexpr uint64_t kTransfersOfSite = 1024, kLaterStride = 17, kBytesOfSite = 64 * kMiB,
                     kAlwaysWholeBytes = 16 * kKiB;
  Effort& effort = efforts_[watch.origin.site];
  ++effort.transfers;
  if (effort.transfers > kTransfersOfSite && effort.transfers % kLaterStride != 0)
    return outbox.gaps.push_back(kSampled);
  if (is_in_use(watch.addresses, &command, true)) return;
  watch.liveness.emplace(watch.addresses);
  if (watch.role != Watch::Role::source) return;
  const uint64_t bytes = watch.addresses.row_bytes * watch.addresses.row_count();
  const bool is_sampled = effort.bytes_hashed >= kBytesOfSite && bytes > kAlwaysWholeBytes;
  if (is_sampled) outbox.gaps.push_back(kSampled);
  effort.bytes_hashed += bytes;
  watch.hashed = is_sampled ? sample_of(watch.addresses) : watch.addresses;
  watch.contents = digest_at(watch.hashed);
}

void PendingTransfers::watch(const Command& command, Outbox& outbox) {
  for (const HostUse& use : command.effects.host_uses) {
    const bool is_source = use.kind == HostUse::Kind::source;
    if (!use.is_of_transfer()) continue;
    Watch* watch = add_watch(is_source ? Watch::Role::source : Watch::Role::result, use.region, command, outbox);
    if (!watch) continue;
    if (!is_source) set_trap(*watch, outbox);
    if (!can_read_safely()) {
      outbox.gaps.push_back("whether the memory of pending transfers is changed or freed: process_vm_readv is refused");
    } else {
      note_memory(*watch, command, outbox);
    }
  }
}

void PendingTransfers::watch_mapping(const Command& map, const Region& addresses, Outbox& outbox) {
  if (Watch* watch = add_watch(Watch::Role::mapping, addresses, map, outbox)) set_trap(*watch, outbox);
}

bool PendingTransfers::has_pages_to_guard(const Command& command) {
  return std::ranges::any_of(command.effects.host_uses, [](const HostUse& use) {
    return use.kind == HostUse::Kind::destination && !pages_within(use.region).empty();
  });
}

void PendingTransfers::guard_result(const Command& command) {
  for (Watch& watch : watches_)
    if (watch.stamp == command.stamp && watch.role == Watch::Role::result && watch.trap && !is_in_use(watch.addresses))
      watch.trap->guard(pages_within(watch.addresses));
}

void PendingTransfers::report_freed(Watch& watch, Outbox& outbox) {
  watch.is_reported = true;
  watch.liveness.reset();
  watch.contents.reset();
  watch.trap.reset();
  outbox.faults.push_back({{"pending-memory-freed",
                            cat("the host frees the ", watch.role == Watch::Role::source ? "source" : "destination",
                                " of this non-blocking call before it has waited for the command"),
                            kWaitFirst},
                           watch.origin});
}

/// After this, the memory may change.
void PendingTransfers::verify(Watch& watch, Outbox& outbox) {
  const std::optional<Liveness> liveness = std::exchange(watch.liveness, {});
  const std::optional<Digest> contents = std::exchange(watch.contents, {});
  if (watch.trap) watch.trap->lift_guard();
  if (watch.trap && watch.trap->has_sprung()) return;
  if (liveness && liveness->is_freed()) return report_freed(watch, outbox);
  if (!contents || digest_at(watch.hashed) == contents) return;
  outbox.faults.push_back({{"pending-source-changed",
                            "the host changes or frees the source of this non-blocking call before it has waited for "
                            "the command, so the device may get the old bytes or the new",
                            kWaitFirst},
                           watch.origin});
}

void PendingTransfers::check_before_wait(Outbox& outbox) {
  // The oldest are the next to run. Each look is a system call, and a program may wait for its commands one by one.
  constexpr size_t kMostLookedAt = 8;
  for (Watch& watch : watches_ | std::views::take(kMostLookedAt))
    if (watch.liveness && watch.addresses.row_bytes >= kUnmappedFromBytes &&
        !(watch.trap && watch.trap->is_guarded()) && watch.liveness->is_freed())
      report_freed(watch, outbox);
}

void PendingTransfers::check_crash_at(uint64_t address, Outbox& outbox) {
  for (Watch& watch : watches_)
    if (watch.liveness && watch.addresses.overlaps(Region::line(address, 1))) report_freed(watch, outbox);
}

void PendingTransfers::end_awaited(const Timeline& timeline, Outbox& outbox) {
  const auto is_awaited = [&](const Watch& watch) { return timeline.is_awaited(watch.stamp); };
  for (Watch& watch : watches_) {
    if (!is_awaited(watch)) continue;
    if (watch.trap && !watch.trap->has_sprung() && !watch.trap->is_wholly_watched() &&
        !(watch.trap->is_guarded() && pages_within(watch.addresses) == watch.addresses))
      outbox.gaps.push_back(is_checking ? "early uses of what a non-blocking read or map gives, but for a few words "
                                          "and a read's whole pages"
                                        : "early uses of what a non-blocking read or map gives, but for a few words");
    verify(watch, outbox);
  }
  std::erase_if(watches_, is_awaited);
}

void PendingTransfers::give_up(Outbox& outbox) {
  if (!watches_.empty())
    outbox.gaps.push_back("the host's use of transfers that are pending before a command that calls the program");
  watches_.clear();
}

void PendingTransfers::report_abandoned(Outbox& outbox) {
  for (const Watch& watch : watches_)
    if (watch.role == Watch::Role::result && !watch.is_reported && !(watch.trap && watch.trap->has_sprung()))
      outbox.faults.push_back({{"pending-result-abandoned",
                                "the program ends without having waited for this non-blocking call, so whatever it "
                                "took from the destination may be old",
                                kWaitFirst},
                               watch.origin});
  watches_.clear();
}

}  // namespace claro::layer
