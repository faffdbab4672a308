#pragma once

// The workers of a device, and the processors that they may run on.

#include <sched.h>

#include <atomic>
#include <memory>
#include <optional>

#include "devices/cpu/executor.h"

namespace claro::cpu {

/// The part of the machine that a device has.
struct Allotment {
  unsigned threads;
  std::optional<cpu_set_t> processors;  ///< empty for those of the process
  /// Whether a thread of the application may run the command that it waits for.
  bool admits_guests = false;

  bool operator==(const Allotment& other) const;
};

/// Workers never end, so neither do these: when their device goes, they wait for the next with the same allotment.
class DeviceWorkers {
 public:
  struct Release {
    void operator()(DeviceWorkers* workers) const { workers->in_use_ = false; }
  };
  using Lease = std::unique_ptr<DeviceWorkers, Release>;

  static Lease acquire(const Allotment& allotment);

  [[nodiscard]] const Allotment& allotment() const { return allotment_; }
  [[nodiscard]] Executor& executor() const { return *executor_; }

 private:
  explicit DeviceWorkers(const Allotment& allotment) : allotment_(allotment) { start_afresh(); }

  /// A forked child has none of the parent's workers, and abandons their executor in whatever state they left it.
  void start_afresh();
  [[gnu::constructor]] static void watch_forks();

  // A list that only grows at its head, so that a fork never finds it locked.
  static inline std::atomic<DeviceWorkers*> newest_ = nullptr;
  DeviceWorkers* older_ = nullptr;

  Allotment allotment_;
  std::atomic<bool> in_use_ = true;
  Executor* executor_ = nullptr;
};

}  // namespace claro::cpu
