#pragma once

#include <deque>
#include <map>

#include "devices/cpu/checks/launch_check.h"

namespace claro::cpu {

inline constexpr abi::Watch kAnyMemoryWatch{abi::kAnyMemory};

/// Tells one thread what a pointer that a kernel found in memory may reach.
class ExtentFinder {
 public:
  ExtentFinder(const LaunchCheck& launch, uint64_t local_memory);

  /// The result lasts as long as this does. An address at which objects overlap or meet may reach them all.
  const abi::Watch& find(uint64_t address);
  /// `object` is from a watch that `find` gave.
  [[nodiscard]] const WatchedMemory& found(uint32_t object) const { return found_[object - abi::kFirstFoundObject]; }

 private:
  const LaunchCheck& launch_;
  std::vector<runtime::Reachable> known_;  ///< besides SVM
  std::deque<WatchedMemory> found_;
  std::map<std::pair<uint64_t, uint64_t>, const abi::Watch*> by_bounds_;
  const abi::Watch* last_ = nullptr;
};

}  // namespace claro::cpu
