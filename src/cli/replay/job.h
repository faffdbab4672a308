#pragma once

// One run of a launch on a device, as it passes to the process that has the driver.

#include "abi/kernel_fault.h"
#include "capture/launch.h"

namespace claro::cli::replay {

/// The value of `Job::timed_runs` for as many as take a fraction of a second.
inline constexpr uint32_t kEnoughRuns = UINT32_MAX;

struct Job {
  capture::Launch launch;
  std::string before, after;  ///< snapshots: the first is read, the second written
  uint32_t timed_runs = 0;    ///< after the one whose results are kept
  std::string output;         ///< a file for what that one prints, or "-" for standard output, if it is wanted
  bool only_builds = false;

  static auto fields(auto& self) {
    return std::tie(self.launch, self.before, self.after, self.timed_runs, self.output, self.only_builds);
  }
};

/// Of a kernel on a device.
struct GroupLimits {
  uint64_t most_items = 0;
  std::array<uint64_t, 3> most{}, required{};

  static auto fields(auto& self) { return std::tie(self.most_items, self.most, self.required); }
};

struct Outcome {
  enum class Status : uint8_t { ran, not_built, refused, failed, crashed, timed_out };

  Status status = Status::ran;
  std::string problem;  ///< follows the device's name: "refuses it: ..."
  std::string build_log;
  double seconds = 0;  ///< of the fastest timed run
  uint32_t timed_runs = 0;
  GroupLimits limits;                    ///< once it is built
  std::vector<abi::FaultReport> faults;  ///< on a device that checks

  [[nodiscard]] bool has_run() const { return status == Status::ran; }
  [[nodiscard]] bool has_started() const { return status != Status::not_built && status != Status::refused; }
  static auto fields(auto& self) {
    return std::tie(self.status, self.problem, self.build_log, self.seconds, self.timed_runs, self.limits, self.faults);
  }
};

}  // namespace claro::cli::replay
