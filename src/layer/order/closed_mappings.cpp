#include "layer/order/closed_mappings.h"

#include <algorithm>

#include "support/arithmetic.h"
#include "support/pages.h"
#include "support/threads.h"

namespace claro::layer {
namespace {

constexpr size_t kMostWatched = 64;
/// Each time costs two system calls, over all the buffer's pages.
constexpr uint32_t kMostTimesGuarded = 64;

}  // namespace

void ClosedMappings::add(cl_mem memory, const std::shared_ptr<Storage>& storage, const OpenMapping& mapping,
                         const Origin& unmap, Outbox& outbox) {
  // Under --check, Claro's driver gives each buffer pages of its own.
  const uint64_t start = mapping.addresses.start - mapping.region.start, first_page = round_down(start, kPageBytes);
  const Region pages = Region::line(first_page, round_up(start + storage->whole.row_bytes, kPageBytes) - first_page);
  if (closed_.size() == kMostWatched) {
    closed_.pop_front();
    outbox.gaps.push_back("uses of all but the last 64 pointers that were unmapped");
  }
  closed_.push_back({memory, storage, mapping.addresses, pages, unmap, this_thread_number(),
                     std::make_unique<Trap>(mapping.addresses, Trap::Cause::unmapped, unmap)});
  Trap& trap = *closed_.back().trap;
  const bool is_watched = trap.watch_words();
  if (is_checking || trap.is_wholly_watched()) return;
  outbox.gaps.push_back(is_watched
                            ? "uses of pointers after their unmap, but for a few words; --check sees every byte"
                            : "uses of pointers after their unmap, for want of a watchpoint; --check needs none");
}

void ClosedMappings::drop(cl_mem memory) {
  std::erase_if(closed_, [&](const Closed& each) { return each.memory == memory; });
}

void ClosedMappings::drop(const Storage& storage) {
  std::erase_if(closed_, [&](const Closed& each) { return each.storage.get() == &storage; });
}

void ClosedMappings::make_way_for(const Command& command, Outbox& outbox) {
  if (closed_.empty()) return;
  const Effects& effects = command.effects;
  std::erase_if(closed_, [&](const Closed& each) {
    if (each.trap->has_sprung() || each.storage->backs_image) return true;
    if (std::ranges::count(effects.accesses, each.storage, &Access::storage) != 0) each.trap->lift_guard();
    for (const HostUse& use : effects.host_uses) {
      if (!use.region.hull().overlaps(each.pages)) continue;
      each.trap->lift_guard();
      if (!use.is_of_transfer() || !use.region.hull().overlaps(each.addresses)) continue;
      outbox.faults.push_back({{"used-after-unmap", "the call is given a mapped pointer after its unmap",
                                "keep the buffer mapped for as long as the pointer is used"},
                               command.origin,
                               {"it was unmapped", each.unmap.site}});
      return true;
    }
    return false;
  });
}

void ClosedMappings::renew_traps(const PendingTransfers& transfers, Outbox& outbox) {
  for (Closed& each : closed_) {
    Trap& trap = *each.trap;
    if (each.storage->unfinished_accesses != 0 || each.storage->backs_image || trap.has_sprung()) continue;
    if (trap.was_overrun() && each.thread == this_thread_number()) trap.watch_words();
    if (!is_checking || !each.storage->mappings.empty() || trap.is_guarded() ||
        each.times_guarded == kMostTimesGuarded || transfers.is_in_use(each.pages))
      continue;
    if (++each.times_guarded == kMostTimesGuarded)
      outbox.gaps.push_back("uses of a pointer after its unmap, once its buffer has been used 64 times since");
    trap.guard(each.pages);
  }
}

}  // namespace claro::layer
