#include "cli/report/busy_time.h"

#include <algorithm>

#include "cli/report/unknown_calls.h"

namespace claro::cli::report {

BusyTime::BusyTime(const Timeline& timeline) : timeline_(timeline) {
  for (const Process& process : timeline.processes)
    is_complete_.push_back(timeline.files[process.file].header.kernel_filter.empty());
  for (const std::vector<bool> is_unknown = unknown_enqueues(timeline); const Event& event : timeline.events)
    if (event.category == Category::call && is_unknown[event.name]) is_complete_[timeline.process_of(event)] = false;
  for (const Event& event : timeline.events)
    if (event.timed && timeline.counts_as(event) != Category::command)  // a marker lasts as long as what it waits for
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

double BusyTime::busy(const Event& command, int64_t from, int64_t to) const {
  const auto found = spans_.find({timeline_.process_of(command), timeline_.device_of(command)});
  if (found == spans_.end()) return 0;
  return static_cast<double>(found->second.busy_until(to) - found->second.busy_until(from));
}

double BusyTime::idle(const Event& command, int64_t from, int64_t to) const {
  if (to <= from || !is_complete(timeline_.process_of(command))) return 0;
  return static_cast<double>(to - from) - busy(command, from, to);
}

}  // namespace claro::cli::report
