#include "runtime/trial.h"

#include <algorithm>
#include <bit>

namespace claro::runtime {
namespace {

constexpr double kLeastGain = 1.03, kLargeGain = 1.25;
/// A win counts 1, or 2 if it is large. A loss counts 2, or 3 if it is large.
constexpr int kLeadToWin = 6, kLeadToLose = -4;
constexpr size_t kMostPairs = 12;
/// A GPU's launches are in its stream long before their times are known.
constexpr unsigned kMostUnreported = 12;
constexpr unsigned kMostTurns = 8 * kMostPairs;

}  // namespace

Trial::Turn Trial::next() {
  if (turns_ >= kMostTurns && verdict_ == Verdict::open) verdict_ = Verdict::incumbent;
  if (verdict_ != Verdict::open || unreported_ >= kMostUnreported) return {Side::incumbent, false};
  // The first run of new code also loads it.
  if (turns_++ == 0) return {Side::challenger, false};
  ++unreported_;
  // In Thue and Morse's order, neither a trend nor work that alternates favours a side.
  return {std::popcount(turns_ - 2) % 2 == 0 ? Side::challenger : Side::incumbent, true};
}

void Trial::report(Side side, double cost) {
  --unreported_;
  if (cost > 0) unpaired_[static_cast<size_t>(side)].push_back(cost);
  auto& [incumbent, challenger] = unpaired_;
  if (verdict_ != Verdict::open || incumbent.empty() || challenger.empty()) return;
  judge(incumbent.front() / challenger.front());
  incumbent.pop_front();
  challenger.pop_front();
}

void Trial::judge(double gain) {
  gains_.insert(std::ranges::upper_bound(gains_, gain), gain);
  lead_ += gain >= kLargeGain ? 2 : gain >= kLeastGain ? 1 : gain > 1 / kLargeGain ? -2 : -3;
  if (lead_ >= kLeadToWin)
    verdict_ = Verdict::challenger;
  else if (lead_ <= kLeadToLose || gains_.size() == kMostPairs)
    verdict_ = Verdict::incumbent;
}

double Trial::gain() const { return gains_.empty() ? 1 : gains_[gains_.size() / 2]; }

}  // namespace claro::runtime
