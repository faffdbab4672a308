#pragma once

// Puts the times of records on one line: nanoseconds of the host's monotonic clock since the trace began.

#include <optional>
#include <vector>

#include "layer/trace_protocol.h"

namespace claro::cli {

/// The kernel keeps time with the cycle counter only if that is steady and the same on every processor.
bool cycle_counter_is_reliable();

/// Interpolates between readings of both clocks, so the rate of the ticks need not be known or constant.
class HostClock {
 public:
  explicit HostClock(const layer::SessionPage& session);

  int64_t from_ticks(uint64_t ticks);
  [[nodiscard]] int64_t from_monotonic(uint64_t nanoseconds) const {
    return nanoseconds - readings_.front().nanoseconds;
  }

 private:
  struct Reading {
    uint64_t ticks, nanoseconds;
  };

  void take_reading();

  const layer::SessionPage& session_;
  std::vector<Reading> readings_;
  Reading from_{}, to_{};  ///< around the last time that was converted
  double rate_ = 0;
};

/// A command is stamped as queued during the call that enqueues it, which bounds the offset between a device's clock
/// and the host's. The estimate moves only when it is out of bounds, so it follows drift and tightens as it goes.
class DeviceClock {
 public:
  /// Returns what to add to the device's times. `same_clock` is the offset if the device uses the host's clock.
  int64_t offset(int64_t call_start, int64_t call_end, uint64_t queued, int64_t same_clock);

 private:
  std::optional<int64_t> offset_;
};

}  // namespace claro::cli
