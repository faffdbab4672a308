#include "devices/cpu/checks/copy_tracker.h"

#include <algorithm>
#include <utility>

namespace claro::cpu {

using Kind = abi::KernelFault::Kind;

uint64_t CopyTracker::start(const Party& party, uint32_t item, uint32_t items, const Arguments& arguments,
                            uint64_t event) {
  started_.resize(items);
  const uint32_t turn = started_[item]++;
  if (turn == copies_.size()) {
    if (!pending_.contains(event)) pending_[event = ++last_event_].first_copy = party;
    pending_[event].copy_sites.insert(party.site);
    copies_.push_back({party, arguments, event});
  }
  Copy& copy = copies_[turn];
  ++copy.present;
  if (copy.first.site != party.site || copy.arguments != arguments)
    report_(Kind::copy_divergence, party, copy.first, 0, 0);
  return copy.event;
}

void CopyTracker::wait(const Party& party, uint32_t item, uint64_t event) {
  const auto found = pending_.find(event);
  if (found == pending_.end()) return report_(Kind::unknown_event, party, {}, 0, 0);
  Event& awaited = found->second;
  if (awaited.has_waited.empty()) {
    awaited.first_wait = party;
    for (const uint32_t site : awaited.copy_sites) first_waits_.emplace(site, party.site);
  }
  awaited.has_waited.resize(started_.size());
  awaited.has_waited[item] = true;
}

void CopyTracker::pass_barrier() {
  for (const Copy& copy : copies_)
    if (copy.present != started_.size()) report_(Kind::copy_divergence, copy.first, {}, copy.present, started_.size());
  if (!copies_.empty()) std::ranges::fill(started_, 0);
  copies_.clear();
  std::erase_if(pending_, [&](const auto& entry) {
    const Event& event = entry.second;
    if (const auto present = std::ranges::count(event.has_waited, true); present != std::ssize(event.has_waited))
      report_(Kind::copy_divergence, event.first_wait, {}, present, started_.size());
    return !event.has_waited.empty();
  });
}

void CopyTracker::end_group() {
  pass_barrier();
  for (const auto& [number, event] : std::exchange(pending_, {}))
    report_(Kind::unwaited_copy, event.first_copy, {}, 0, 0);
}

}  // namespace claro::cpu
