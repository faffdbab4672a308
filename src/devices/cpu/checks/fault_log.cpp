#include "devices/cpu/checks/fault_log.h"

#include <algorithm>
#include <set>
#include <utility>

namespace claro::cpu {

void FaultLog::take_over(FaultLog& other) {
  entries_.merge(other.entries_);
  for (auto& [key, theirs] : std::exchange(other.entries_, {})) {
    Entry& ours = entries_.at(key);
    ours.count += theirs.count;
    if (comes_first(theirs.example.action.item, ours.example.action.item)) ours.example = std::move(theirs.example);
  }
}

void FaultLog::publish(const runtime::Checking& checking) {
  using Kind = abi::KernelFault::Kind;
  const auto entries = std::exchange(entries_, {});
  std::set<uint32_t> racing;
  for (const auto& [key, entry] : entries)
    if (key.kind == Kind::local_race || key.kind == Kind::global_race) racing.insert({key.site, key.other_site});

  std::vector<const Entry*> told;
  for (const auto& [key, entry] : entries)
    // A read that lost a race finds nothing written, but the race is the cause.
    if ((key.kind != Kind::unwritten_local && key.kind != Kind::unwritten_global) || !racing.contains(key.other_site))
      told.push_back(&entry);
  // A line shows its first fault of a kind, and a write is the one that does harm.
  std::ranges::sort(told, {}, [](const Entry* entry) {
    const abi::KernelFault& fault = entry->example;
    return std::tuple(fault.action.line.number, !abi::writes(fault.action.act), fault.kind, fault.object.name,
                      fault.offset, fault.action.item);
  });
  for (const Entry* entry : told) checking.tell(entry->example, entry->count);
}

}  // namespace claro::cpu
