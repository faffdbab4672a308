#include "cli/report/unmaps.h"

#include <algorithm>
#include <map>

namespace claro::cli::report {

void size_unmaps(Timeline& timeline, std::vector<MappingCall> calls) {
  if (calls.empty()) return;
  std::vector<Index> command_of(timeline.events.size(), kNone);
  for (Index index = 0; index < timeline.events.size(); ++index)
    if (const Event& event = timeline.events[index]; event.category == Category::transfer && event.cause != kNone)
      command_of[event.cause] = index;

  std::ranges::sort(calls, {}, [&](const MappingCall& call) { return timeline.events[call.event].start; });
  std::unordered_map<Index, std::vector<uint64_t>> mapped_bytes;
  std::map<std::pair<Index, uint64_t>, Index> sized_works;
  for (const MappingCall& call : calls) {
    if (command_of[call.event] == kNone) continue;
    Index& work = timeline.events[command_of[call.event]].detail;
    std::vector<uint64_t>& sizes = mapped_bytes[call.pointer];
    if (!call.unmaps) {
      sizes.push_back(timeline.works[work].bytes);
    } else if (!sizes.empty()) {
      const auto [sized, is_new] = sized_works.try_emplace({work, sizes.back()}, timeline.works.size());
      if (is_new) timeline.works.emplace_back(timeline.works[work]).bytes = sizes.back();
      work = sized->second;
      sizes.pop_back();
    }
  }
}

}  // namespace claro::cli::report
