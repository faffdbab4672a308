#pragma once

#include <mutex>
#include <span>

#include "devices/cpu/checks/fault_log.h"
#include "devices/cpu/checks/watched_memory.h"

namespace claro::cpu {

/// What the threads of one checked launch share.
class LaunchCheck {
 public:
  /// `range` is the launch's as the code walks it. Throws std::bad_alloc.
  LaunchCheck(const LaunchView& launch, const runtime::NdRange& range);
  LaunchCheck(const LaunchCheck&) = delete;
  /// Tells of what was found.
  ~LaunchCheck();

  /// The launch's arguments, and what checked code expects after them.
  [[nodiscard]] std::span<const std::byte> argument_block() const { return argument_block_; }
  /// With room for the logs.
  [[nodiscard]] uint64_t local_bytes() const { return header_.group_state + sizeof(abi::GroupState) + logs_bytes(); }

  /// Once the threads have ended.
  void check_printed_bytes(uint64_t bytes);

 private:
  friend class ExtentFinder;
  friend class ThreadCheck;

  [[nodiscard]] uint64_t logs_bytes() const { return abi::kLogCount * header_.log_distance; }
  [[nodiscard]] std::vector<runtime::Reachable> child_arguments() const;
  void watch_argument(runtime::Reachable argument);
  [[nodiscard]] abi::ItemAction action_of(const Party& party) const;
  /// With what all have in common.
  [[nodiscard]] abi::KernelFault new_fault(abi::KernelFault::Kind kind, const Party& party) const;

  const LaunchView& launch_;
  const runtime::NdRange& range_;
  const abi::CheckTables& tables_;
  GlobalStamps stamps_;
  std::vector<WatchedMemory> arguments_;
  WatchedMemory variables_;
  abi::CheckHeader header_{};
  std::vector<std::byte> argument_block_;
  std::mutex mutex_;  ///< guards `faults_`
  FaultLog faults_;
};

}  // namespace claro::cpu
