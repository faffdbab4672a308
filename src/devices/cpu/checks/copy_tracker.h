#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "abi/kernel_fault.h"
#include "devices/cpu/checks/party.h"

namespace claro::cpu {

/// Follows the asynchronous copies of one group after another. All of a group's work-items must start the same copies
/// in the same order, and wait for the same events.
class CopyTracker {
 public:
  /// The target, the source, the count and the stride.
  using Arguments = std::array<uint64_t, 4>;
  /// Gets, for a divergence, how many of how many work-items took part.
  using Report = std::function<void(abi::KernelFault::Kind, const Party&, const std::optional<Party>& other,
                                    uint64_t present, uint64_t items)>;

  explicit CopyTracker(Report report) : report_(std::move(report)) {}

  /// `item` is the work-item's number among `items`. Returns the copy's event, which is `event` if that is pending.
  uint64_t start(const Party& party, uint32_t item, uint32_t items, const Arguments& arguments, uint64_t event);
  void wait(const Party& party, uint32_t item, uint64_t event);
  void pass_barrier();
  void end_group();

  /// For the site of each copy that has been waited for, the site that first did.
  [[nodiscard]] const std::map<uint32_t, uint32_t>& first_waits() const { return first_waits_; }

 private:
  struct Copy {
    Party first;
    Arguments arguments;
    uint64_t event;
    uint32_t present = 0;
  };
  struct Event {
    Party first_copy, first_wait;
    std::set<uint32_t> copy_sites;
    std::vector<bool> has_waited;  ///< empty until one has
  };

  Report report_;
  std::vector<Copy> copies_;       ///< since the last barrier
  std::vector<uint32_t> started_;  ///< how many of those, for each work-item
  std::map<uint64_t, Event> pending_;
  std::map<uint32_t, uint32_t> first_waits_;
  uint64_t last_event_ = 0;
};

}  // namespace claro::cpu
