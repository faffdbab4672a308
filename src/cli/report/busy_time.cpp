#include "cli/report/busy_time.h"

#include <algorithm>

namespace claro::cli::report {

BusyTime::BusyTime(const Timeline& timeline) : timeline_(timeline) {
  for (const Event& event : timeline.events)
    if (event.timed && event.category != Category::command)  // a marker lasts as long as what it waits for
      spans_[{timeline.process_of(event), timeline.device_of(event)}].list.push_back({event.start, event.end()});
  for (auto& [user, spans] : spans_) {
    std::vector<Span>& list = spans.list;
    spans.commands = list.size();
    std::ranges::sort(list, {}, &Span::start);
    size_t last = 0;
    for (const Span span : list) {
      if (Span& open = list[last]; span.start <= open.end)
        open.end = std::max(open.end, span.end);
      else
        list[++last] = {span.start, span.end, open.busy_before + open.end - open.start};
    }
    list.resize(last + 1);
  }
}

int64_t BusyTime::Spans::busy_until(int64_t time) const {
  auto span = std::ranges::upper_bound(list, time, {}, &Span::start);
  if (span == list.begin()) return 0;
  --span;
  return span->busy_before + std::min(time, span->end) - span->start;
}

std::vector<DeviceUse> BusyTime::uses() const {
  std::vector<DeviceUse> uses;
  uses.reserve(spans_.size());
  for (const auto& [user, spans] : spans_) {
    const int64_t end = spans.list.back().end;
    uses.push_back({user.first, user.second, spans.commands, static_cast<double>(end - spans.list.front().start),
                    static_cast<double>(spans.busy_until(end))});
  }
  return uses;
}

double BusyTime::idle(const Event& command, int64_t from, int64_t to) const {
  if (to <= from) return 0;
  const auto found = spans_.find({timeline_.process_of(command), timeline_.device_of(command)});
  const int64_t busy = found == spans_.end() ? 0 : found->second.busy_until(to) - found->second.busy_until(from);
  return static_cast<double>(to - from - busy);
}

}  // namespace claro::cli::report
