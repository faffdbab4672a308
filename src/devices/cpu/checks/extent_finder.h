#pragma once

#include <deque>
#include <map>

#include "devices/cpu/launch_view.h"

namespace claro::cpu {

/// Tells one thread what a pointer that a kernel found in memory may reach.
class ExtentFinder {
 public:
  ExtentFinder(const LaunchView& launch, uint64_t local_memory);

  /// The result lasts as long as this does. An address at which objects overlap or meet may reach them all.
  const abi::Extent& find(uint64_t address);
  /// `object` is from an extent that `find` gave.
  [[nodiscard]] const runtime::Reachable& found(uint32_t object) const {
    return found_[object - abi::kFirstFoundObject];
  }

 private:
  std::vector<runtime::Reachable> known_;  ///< besides SVM
  const runtime::SharedMemory& shared_memory_;
  std::deque<runtime::Reachable> found_;
  std::map<std::pair<uint64_t, uint64_t>, const abi::Extent*> by_bounds_;
  const abi::Extent* last_ = nullptr;
};

}  // namespace claro::cpu
