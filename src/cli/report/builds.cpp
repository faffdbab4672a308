#include "cli/report/builds.h"

#include <algorithm>

#include "support/text.h"

namespace claro::cli::report {
namespace {

/// No compiler is done sooner. A shorter delay is that of loading code, or of the scheduler.
constexpr double kLeastCompileNanoseconds = 5e6;

std::vector<BuildGroup> group_builds(const Timeline& timeline) {
  std::vector<BuildGroup> groups;
  Texts seen;
  for (const Event& event : timeline.events) {
    if (event.category != Category::build) continue;
    const trace::Build& build = timeline.builds[event.detail];
    const Index place = seen.add(cat(timeline.process_of(event), ' ', event.name, ' ',
                                     build.content.empty() ? cat(event.detail) : build.content, ' ', build.options));
    if (place == groups.size())
      groups.push_back({.build = &build, .step = event.name, .first_time = static_cast<double>(event.duration)});
    ++groups[place].count;
    groups[place].failures += event.error != 0;
    groups[place].time += static_cast<double>(event.duration);
  }
  std::ranges::sort(groups, std::greater(), &BuildGroup::time);
  return groups;
}

/// What a launch may wait for while its own device is idle. Some drivers, such as Intel's, call it submitted meanwhile.
class Gates {
 public:
  explicit Gates(const Timeline& timeline) : timeline_(timeline) {
    for (const Event& event : timeline.events) {
      const Index process = timeline.process_of(event);
      if (event.timed)
        openings_[{process, event.category == Category::command ? kNone : timeline.device_of(event)}].push_back(
            event.end());
      else if (event.category == Category::call && timeline.names[event.name] == "clSetUserEventStatus")
        openings_[{process, kNone}].push_back(event.start);
    }
    for (auto& [source, times] : openings_) std::ranges::sort(times);
  }

  [[nodiscard]] int64_t last_opening_before(const Event& launch) const {
    const Index process = timeline_.process_of(launch);
    int64_t last = 0;
    for (auto each = openings_.lower_bound({process, 0}); each != openings_.upper_bound({process, kNone}); ++each) {
      const auto& [source, times] = *each;
      const auto later = std::ranges::upper_bound(times, launch.start);
      if (source.second != timeline_.device_of(launch) && later != times.begin()) last = std::max(last, later[-1]);
    }
    return last;
  }

 private:
  const Timeline& timeline_;
  std::map<std::pair<Index, Index>, std::vector<int64_t>> openings_;  ///< by process, and by device or kNone
};

/// Between the call and the submission a command may wait for events or for a flush, so that time does not count.
double delay_of(const Event& launch, int64_t not_before, const Timeline& timeline, const BusyTime& busy) {
  const Event* call = launch.cause == kNone ? nullptr : &timeline.events[launch.cause];
  const double in_call = call ? static_cast<double>(call->duration) - busy.busy(launch, call->start, call->end()) : 0;
  return in_call + busy.idle(launch, std::max({launch.submitted, not_before, call ? call->end() : 0}), launch.start);
}

std::vector<LateBuild> find_late_builds(const Timeline& timeline, const Launches& launches, const BusyTime& busy) {
  std::map<std::pair<Index, Index>, Index> firsts;  // by kernel and shape
  for (Index index = 0; index < timeline.events.size(); ++index) {
    const Event& launch = timeline.events[index];
    if (launch.category != Category::kernel || !launch.timed) continue;
    const std::pair key(timeline.works[launch.detail].kernel, launches.group_of_work[launch.detail]);
    Index& first = firsts.try_emplace(key, index).first->second;
    if (launch.start < timeline.events[first].start) first = index;
  }
  // Launches that stand in line wait for the same compilation, which counts for the first of them.
  std::vector<Index> order;
  order.reserve(firsts.size());
  for (const auto& [key, index] : firsts) order.push_back(index);
  std::ranges::sort(order, {}, [&](Index index) { return timeline.events[index].start; });
  std::map<Index, int64_t> counted_until;  // by queue
  const Gates gates(timeline);
  std::vector<LateBuild> late;
  for (const Index index : order) {
    const Event& launch = timeline.events[index];
    int64_t& until = counted_until[timeline.works[launch.detail].queue];
    const double time = delay_of(launch, std::max(until, gates.last_opening_before(launch)), timeline, busy);
    if (time < kLeastCompileNanoseconds) continue;
    late.push_back({index, time});
    until = launch.start;
  }
  std::ranges::sort(late, {}, &LateBuild::launch);
  return late;
}

}  // namespace

Builds find_builds(const Timeline& timeline, const Launches& launches, const BusyTime& busy) {
  return {group_builds(timeline), find_late_builds(timeline, launches, busy)};
}

}  // namespace claro::cli::report
