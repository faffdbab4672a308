#include "cli/report/launches.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/text.h"

namespace claro::cli::report {
namespace {

constexpr size_t kMostAssessed = 10'000;

/// The same number for kernels that differ only in the process that built them.
std::vector<Index> kinds_of_kernels(const Timeline& timeline) {
  Texts seen;
  std::vector<Index> kinds;
  for (const Kernel& kernel : timeline.kernels) {
    const trace::Device& device = timeline.devices[kernel.device];
    kinds.push_back(seen.add(cat(kernel.name, '\0', device.name, '\0', device.platform, '\0', kernel.binary, '\0',
                                 kernel.local_bytes.value_or(0))));
  }
  return kinds;
}

}  // namespace

Launches group_launches(const Timeline& timeline) {
  const std::vector<Index> kinds = kinds_of_kernels(timeline);
  const auto key_of = [&](Index work) {
    return std::tie(kinds[timeline.works[work].kernel], timeline.works[work].shape);
  };
  std::vector<Index> order;
  for (Index work = 0; work < timeline.works.size(); ++work)
    if (timeline.works[work].kernel != kNone) order.push_back(work);
  std::ranges::sort(order, [&](Index left, Index right) { return key_of(left) < key_of(right); });

  Launches launches{.group_of_work = std::vector(timeline.works.size(), kNone)};
  std::vector<LaunchGroup> groups;
  for (size_t at = 0; at < order.size(); ++at) {
    const Work& work = timeline.works[order[at]];
    const Kernel& kernel = timeline.kernels[work.kernel];
    if (at == 0 || key_of(order[at - 1]) != key_of(order[at]))
      groups.push_back({&kernel, &timeline.devices[kernel.device], &work.shape});
    launches.group_of_work[order[at]] = groups.size() - 1;
  }
  for (const Event& event : timeline.events) {
    if (!event.is_launch()) continue;
    LaunchGroup& group = groups[launches.group_of_work[event.detail]];
    ++group.count;
    group.time += static_cast<double>(event.duration);
    group.busy_workers += timeline.works[event.detail].busy_workers;
  }

  std::vector<Index> ranking(groups.size()), rank_of(groups.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::sort(ranking, {}, [&](Index group) { return std::pair(-groups[group].time, group); });
  for (const Index group : ranking) {
    rank_of[group] = launches.groups.size();
    launches.groups.push_back(groups[group]);
    if (launches.occupancy.size() < kMostAssessed) launches.occupancy.push_back(trace::assess(groups[group].inputs()));
  }
  for (Index& group : launches.group_of_work) group = group == kNone ? kNone : rank_of[group];
  return launches;
}

}  // namespace claro::cli::report
