#pragma once

#include <map>

#include "cli/report/timeline.h"

namespace claro::cli::report {

/// How a device was used by one process, between the start of its first command and the end of its last.
struct DeviceUse {
  Index process, device;
  uint64_t commands = 0;
  double span = 0, busy = 0;

  [[nodiscard]] double idle_share() const { return span > 0 ? 1 - busy / span : 0; }
};

/// When each process had a kernel or a transfer running on each device.
class BusyTime {
 public:
  explicit BusyTime(const Timeline& timeline);

  [[nodiscard]] std::vector<DeviceUse> uses() const;
  /// False if the trace lacks some commands of the process, so that its devices may be busy at any time.
  [[nodiscard]] bool is_complete(Index process) const { return is_complete_[process]; }
  /// The time between `from` and `to` in which the device of `command` ran something for its process.
  [[nodiscard]] double busy(const Event& command, int64_t from, int64_t to) const;
  /// The time in which it is known to have run nothing.
  [[nodiscard]] double idle(const Event& command, int64_t from, int64_t to) const;

 private:
  struct Span {
    int64_t start, end;
    int64_t busy_before = 0;
  };
  struct Spans {
    std::vector<Span> list;  ///< in order, and apart
    uint64_t commands = 0;

    [[nodiscard]] int64_t busy_until(int64_t time) const;
  };

  const Timeline& timeline_;
  std::map<std::pair<Index, Index>, Spans> spans_;
  std::vector<bool> is_complete_;
};

}  // namespace claro::cli::report
