#include "devices/cpu/checks/global_history.h"

#include "abi/cpu_kernel.h"

namespace claro::cpu {
namespace {

struct Position {
  runtime::Size3 group;
  uint64_t in_group = 0;
};

Position position_of(uint64_t item, const runtime::NdRange& range) {
  Position position;
  uint64_t step = 1;
  for (size_t axis = 0; axis < 3; item /= range.global[axis++]) {
    const uint64_t id = item % range.global[axis], local = range.local[axis];
    position.group[axis] = id / local;
    position.in_group += id % local * step;
    step *= std::min<uint64_t>(local, range.global[axis] - id / local * local);
  }
  return position;
}

}  // namespace

std::optional<GlobalHistory::Visit> GlobalHistory::record(Visit visit, uint64_t address, uint64_t bytes,
                                                          uint32_t digest) {
  using abi::Act;
  const Act act = tables_.sites[visit.site - 1].act;
  std::optional<Visit> rival;
  const auto compare = [&](Visit earlier) {
    if (!rival && races(earlier, visit)) rival = earlier;
  };
  const uint64_t first = address / tables_.global_granule, end = first + bytes / tables_.global_granule;
  for (uint64_t next = first; next < end;) {
    Page& current = page(next / kPageGranules);
    const std::scoped_lock lock(current.lock);
    do {
      Granule& granule = current.granules[next % kPageGranules];
      if (act != Act::write || digest == 0 || digest != granule.digest) compare(granule.writer);
      if (abi::writes(act)) std::ranges::for_each(granule.readers, compare);
      if (act == Act::read || act == Act::write) std::ranges::for_each(granule.updaters, compare);

      if (act == Act::write) {
        granule.writer = visit;
        granule.digest = digest;
      } else if (act != Act::atomic_read) {
        add_witness(act == Act::read ? granule.readers : granule.updaters, visit);
      }
      ++next;
    } while (next < end && next % kPageGranules != 0);
  }
  return rival;
}

GlobalHistory::Page& GlobalHistory::page(uint64_t number) {
  Shard& shard = shards_[number % shards_.size()];
  const std::scoped_lock lock(shard.lock);
  std::unique_ptr<Page>& found = shard.pages[number];
  if (!found) found = std::make_unique<Page>();
  return *found;
}

/// Without barriers, a group is nothing special.
bool GlobalHistory::share_group(uint64_t a, uint64_t b) const {
  return (!tables_.barriers.empty() || tables_.has_sub_group_barriers) &&
         position_of(a, range_).group == position_of(b, range_).group;
}

bool GlobalHistory::races(Visit earlier, Visit later) const {
  if (earlier.site == 0 || earlier.item == later.item) return false;
  if (tables_.sites[earlier.site - 1].precedes_atomic && tables_.sites[later.site - 1].follows_atomic) return false;
  if (!share_group(earlier.item, later.item)) return true;
  const auto sub_group = [&](Visit visit) { return position_of(visit.item, range_).in_group / tables_.sub_group_size; };
  return earlier.epoch == later.epoch && later.epoch != Visit::kLastEpoch &&
         (!tables_.has_sub_group_barriers || sub_group(earlier) != sub_group(later));
}

void GlobalHistory::add_witness(Witnesses& witnesses, Visit visit) const {
  auto& [latest, other] = witnesses;
  if (latest.site != 0 && latest.item != visit.item &&
      (other.site == 0 || !share_group(latest.item, visit.item) || share_group(other.item, visit.item)))
    other = latest;
  latest = visit;
}

}  // namespace claro::cpu
