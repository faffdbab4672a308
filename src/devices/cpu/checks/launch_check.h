#pragma once

#include <mutex>
#include <span>

#include "devices/cpu/checks/fault_log.h"
#include "devices/cpu/checks/global_history.h"
#include "devices/cpu/launch_view.h"

namespace claro::cpu {

/// What the threads of one checked launch share.
class LaunchCheck {
 public:
  /// `range` is the launch's as the code walks it.
  LaunchCheck(const LaunchView& launch, const runtime::NdRange& range);
  LaunchCheck(const LaunchCheck&) = delete;
  /// Tells of what was found.
  ~LaunchCheck();

  /// The launch's arguments, and what checked code expects after them.
  [[nodiscard]] std::span<const std::byte> argument_block() const { return argument_block_; }
  /// With room for the logs.
  [[nodiscard]] uint64_t local_bytes() const { return header_.group_state + sizeof(abi::GroupState) + logs_bytes(); }

 private:
  friend class ThreadCheck;

  [[nodiscard]] uint64_t logs_bytes() const { return abi::kLogCount * header_.log_distance; }
  void describe_child_arguments();

  const LaunchView& launch_;
  const runtime::NdRange& range_;
  const abi::CheckTables& tables_;
  std::vector<runtime::Reachable> arguments_;
  abi::CheckHeader header_{};
  std::vector<std::byte> argument_block_;
  std::optional<GlobalHistory> history_;
  std::mutex mutex_;  ///< guards `faults_`
  FaultLog faults_;
};

}  // namespace claro::cpu
