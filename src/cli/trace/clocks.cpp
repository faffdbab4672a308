#include "cli/trace/clocks.h"

#include <algorithm>
#include <fstream>

namespace claro::cli {

bool cycle_counter_is_reliable() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
}

HostClock::HostClock(const layer::SessionPage& session) : session_(session) { take_reading(); }

void HostClock::take_reading() {
  constexpr size_t kMostReadings = 4096;
  constexpr int kAttempts = 4;  // the thread may be interrupted between the two clocks
  Reading best{};
  uint64_t narrowest = UINT64_MAX;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const uint64_t before = read_ticks(session_), now = layer::monotonic_nanoseconds(), after = read_ticks(session_);
    if (after - before >= narrowest) continue;
    narrowest = after - before;
    best = {session_.uses_cycle_counter ? before + narrowest / 2 : now, now};
  }
  if (readings_.size() == kMostReadings) {  // thins out the older half
    for (size_t kept = 1; kept < kMostReadings / 4; ++kept) readings_[kept] = readings_[2 * kept];
    readings_.erase(readings_.begin() + kMostReadings / 4, readings_.begin() + kMostReadings / 2);
  }
  if (readings_.empty() || best.ticks > readings_.back().ticks) readings_.push_back(best);
}

int64_t HostClock::from_ticks(uint64_t ticks) {
  if (ticks < from_.ticks || ticks >= to_.ticks) {
    if (ticks >= readings_.back().ticks || readings_.size() == 1) take_reading();
    if (readings_.size() == 1) return 0;
    const auto next = std::ranges::upper_bound(readings_.begin() + 1, readings_.end() - 1, ticks, {}, &Reading::ticks);
    from_ = *(next - 1);
    to_ = *next;
    rate_ = static_cast<double>(to_.nanoseconds - from_.nanoseconds) / static_cast<double>(to_.ticks - from_.ticks);
  }
  return from_monotonic(from_.nanoseconds) +
         static_cast<int64_t>(static_cast<double>(static_cast<int64_t>(ticks - from_.ticks)) * rate_);
}

int64_t DeviceClock::offset(int64_t call_start, int64_t call_end, uint64_t queued, int64_t same_clock) {
  const auto least = static_cast<int64_t>(call_start - queued);
  const auto most = std::max(least, static_cast<int64_t>(call_end - queued));
  if (!offset_) offset_ = same_clock >= least && same_clock <= most ? same_clock : least;
  offset_ = std::clamp(*offset_, least, most);
  return *offset_;
}

}  // namespace claro::cli
