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

/// Workers never end, so neither does a team: when its device goes, it waits for the next with the same allotment.
class Team {
 public:
  struct Dismiss {
    void operator()(Team* team) const { team->hired_ = false; }
  };
  using Hired = std::unique_ptr<Team, Dismiss>;

  static Hired hire(const Allotment& allotment);

  [[nodiscard]] const Allotment& allotment() const { return allotment_; }
  [[nodiscard]] Executor& executor() const { return *executor_; }

 private:
  explicit Team(const Allotment& allotment) : allotment_(allotment) { start_afresh(); }

  /// A forked child has none of the parent's workers, and abandons their executor in whatever state they left it.
  void start_afresh();

  // A list that only grows at its head, so that a fork never finds it locked.
  static inline std::atomic<Team*> newest_ = nullptr;
  Team* older_ = nullptr;

  Allotment allotment_;
  std::atomic<bool> hired_ = true;
  Executor* executor_ = nullptr;
};

}  // namespace claro::cpu
