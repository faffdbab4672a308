#pragma once

#include "devices/cpu/checks/global_stamps.h"
#include "devices/cpu/launch_view.h"
#include "runtime/shadow.h"

namespace claro::cpu {

/// One object as a launch sees it. It holds what its `watch` points to.
class WatchedMemory : public runtime::Reachable {
 public:
  /// Throws std::bad_alloc.
  explicit WatchedMemory(runtime::Reachable reachable);

  void watch_races(const abi::RaceNeeds& needs, const GlobalStamps& stamps, const LaunchView& launch);
  /// `watch` is void from then on. Throws std::bad_alloc.
  void end_launch();
  /// The mapped range that forbids an access, in the object's own offsets.
  [[nodiscard]] std::optional<std::array<int64_t, 2>> mapping_against(abi::Act act, uint64_t offset,
                                                                      uint64_t bytes) const;
  /// Likewise, all that the host's commands have written. It is empty if they have written nothing.
  [[nodiscard]] std::array<int64_t, 2> written_by_host() const;

  abi::Watch watch;

 private:
  [[nodiscard]] std::array<int64_t, 2> own_part_of(runtime::ByteRange addresses) const;

  std::vector<runtime::Shadow::Mapped> mapped_;
  std::vector<std::shared_ptr<Pages>> tables_;
};

}  // namespace claro::cpu
