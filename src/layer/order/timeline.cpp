#include "layer/order/timeline.h"

#include <algorithm>

namespace claro::layer {
namespace {

/// Bounds the size of a clock.
constexpr size_t kMostChains = 256;

}  // namespace

bool VectorClock::includes(Stamp stamp) const {
  const auto found = std::ranges::lower_bound(stamps_, stamp.chain, {}, &Stamp::chain);
  return found != stamps_.end() && found->chain == stamp.chain && found->position >= stamp.position;
}

void VectorClock::include(Stamp stamp) {
  const auto found = std::ranges::lower_bound(stamps_, stamp.chain, {}, &Stamp::chain);
  if (found != stamps_.end() && found->chain == stamp.chain)
    found->position = std::max(found->position, stamp.position);
  else
    stamps_.insert(found, stamp);
}

void Timeline::merge(VectorClock& clock, const VectorClock& earlier) const {
  for (const Stamp stamp : earlier.stamps())
    if (!is_awaited(stamp)) clock.include(stamp);
}

Timeline::Placed Timeline::append(VectorClock& clock) {
  const auto is_last = [&](Stamp stamp) { return stamp.position == chains_[stamp.chain].length; };
  const auto followed = std::ranges::find_if(clock.stamps(), is_last);
  size_t chain = followed != clock.stamps().end()
                     ? followed->chain
                     : std::ranges::find_if(chains_, [](const Chain& each) { return each.awaited == each.length; }) -
                           chains_.begin();
  const bool is_exact = chain < kMostChains;
  if (!is_exact) --chain;
  if (chain == chains_.size()) chains_.emplace_back();
  const Stamp stamp{static_cast<uint32_t>(chain), ++chains_[chain].length};
  clock.include(stamp);
  return {stamp, is_exact};
}

void Timeline::learn(Stamp stamp) {
  chains_[stamp.chain].awaited = std::max(chains_[stamp.chain].awaited, stamp.position);
}

void Timeline::learn_ended(const VectorClock& clock) {
  for (const Stamp stamp : clock.stamps()) learn(stamp);
}

void Timeline::learn_started(const VectorClock& clock, Stamp own) {
  for (const Stamp stamp : clock.stamps()) learn({stamp.chain, stamp.position - (stamp.chain == own.chain ? 1 : 0)});
}

void Timeline::learn_all_ended() {
  for (Chain& chain : chains_) chain.awaited = chain.length;
}

}  // namespace claro::layer
