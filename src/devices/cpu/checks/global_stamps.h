#pragma once

#include <optional>

#include "abi/check_layout.h"
#include "runtime/work.h"

namespace claro::cpu {

/// The stamps with which one launch marks global memory. No other launch of its era has any of them, so a log need not
/// be cleared between launches.
class GlobalStamps {
 public:
  /// `range` is the launch's as the code walks it.
  GlobalStamps(const abi::CheckTables& tables, const runtime::NdRange& range);

  [[nodiscard]] const abi::GlobalStamps& layout() const { return layout_; }
  [[nodiscard]] uint64_t era() const { return era_; }

  /// For the group that starts at the global id `origin`, once it has passed `barriers` that fence global memory.
  void begin_epoch(abi::GroupState& state, const runtime::Size3& origin, uint64_t barriers) const;

  [[nodiscard]] uint32_t site_number_in(uint32_t stamp) const { return stamp % item_step_; }
  /// The global id. It is not known in a launch that has more work-items than the stamps can tell apart.
  [[nodiscard]] std::optional<runtime::Size3> item_in(uint32_t stamp) const;

 private:
  const runtime::NdRange& range_;
  bool tells_groups_apart_;
  runtime::Size3 cell_{1, 1, 1}, counts_{};  ///< of what the stamps take for groups
  uint32_t item_step_;
  abi::GlobalStamps layout_;
  uint64_t era_ = 0;
};

}  // namespace claro::cpu
