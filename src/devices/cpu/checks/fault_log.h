#pragma once

#include <map>

#include "devices/cpu/checks/party.h"
#include "runtime/checking.h"

namespace claro::cpu {

/// The faults of one launch: for each place, a count and the case of the lowest work-item, so that a report does not
/// depend on how threads shared the work.
class FaultLog {
 public:
  struct Key {
    uint32_t site, other_site;
    abi::KernelFault::Kind kind;

    auto operator<=>(const Key&) const = default;
  };

  /// `describe` makes the abi::KernelFault, if this is the case to keep. Returns how often the place has failed.
  uint64_t add(const Key& key, const std::array<uint64_t, 3>& item, const auto& describe) {
    const auto known = entries_.find(key);
    if (known == entries_.end()) return entries_.emplace(key, Entry{describe(), 1}).first->second.count;
    Entry& entry = known->second;
    if (comes_first(item, entry.example.action.item)) entry.example = describe();
    return ++entry.count;
  }

  void amend(const auto& change) {
    for (auto& [key, entry] : entries_) change(key, entry.example);
  }

  /// Leaves `other` empty.
  void take_over(FaultLog& other);
  /// Tells of all, and forgets them.
  void publish(const runtime::Checking& checking);

 private:
  struct Entry {
    abi::KernelFault example;
    uint64_t count = 0;
  };

  static bool comes_first(const std::array<uint64_t, 3>& a, const std::array<uint64_t, 3>& b) {
    return std::tie(a[2], a[1], a[0]) < std::tie(b[2], b[1], b[0]);
  }

  std::map<Key, Entry> entries_;
};

}  // namespace claro::cpu
