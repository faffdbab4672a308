#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "abi/check_layout.h"
#include "devices/cpu/checks/party.h"

namespace claro::cpu {

/// One thread's recent reads of unwritten memory. A value carries only the site that read it, and this has the rest.
class UnwrittenReads {
 public:
  struct Read {
    Party party;
    uint32_t object = abi::kUnknownObject;
    int64_t offset = 0;
  };

  /// `item` is the work-item's number. Its first read at a site is the one that is kept.
  void add(const Read& read, uint32_t item) {
    AtSite& site = sites_[read.party.site];
    site.latest = read;
    const size_t slot = item % abi::stamp::kItems;
    if (site.by_item.size() <= slot) site.by_item.resize(slot + 1);
    if (!is_by(site.by_item[slot], read.party)) site.by_item[slot] = read;
  }

  /// That of `user` itself, or else the latest: the value may have come through local memory.
  [[nodiscard]] std::optional<Read> find(uint32_t site, const Party& user, uint32_t item) const {
    const auto found = sites_.find(site);
    if (found == sites_.end()) return std::nullopt;
    const auto& [latest, by_item] = found->second;
    const size_t slot = item % abi::stamp::kItems;
    return slot < by_item.size() && is_by(by_item[slot], user) ? by_item[slot] : latest;
  }

 private:
  struct AtSite {
    Read latest;
    std::vector<Read> by_item;
  };

  static bool is_by(const Read& read, const Party& party) {
    return read.party.site != kNoSite && read.party.id == party.id;
  }

  std::unordered_map<uint32_t, AtSite> sites_;
};

}  // namespace claro::cpu
