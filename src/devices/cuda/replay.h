#pragma once

// How a command buffer runs on a GPU: as CUDA graphs, with the steps that a graph cannot hold between them.

#include <map>

#include "devices/cuda/clock.h"
#include "devices/cuda/graph.h"
#include "runtime/work.h"

namespace claro::cuda {

/// A recording's steps, with their code chosen. Replays share it until a launch has better code.
class ReplayPlan final : public runtime::ReplayState {
 public:
  /// A graph, or else one step.
  struct Part {
    const runtime::Work* step;
    std::unique_ptr<Graph> graph;
  };
  /// Adds a step to a graph, or else returns false.
  using AddStep = std::function<bool(Graph&, const runtime::Work&)>;

  explicit ReplayPlan(std::vector<runtime::Work> bound_steps);

  /// Null until `build` has returned.
  [[nodiscard]] const std::vector<Part>* parts() const { return is_built_ ? &parts_ : nullptr; }
  /// The first call makes the graphs, and may wait until the GPU is idle.
  const std::vector<Part>& build(Gpu& gpu, const AddStep& add);

  /// For each launch whose binding is timed.
  void note_times(const runtime::Launch& launch, Mark before, Mark after);
  /// Tells those launches' series how long they took. Without a `clock`, they did not run.
  void report(const GpuClock* clock) noexcept;

  const std::vector<runtime::Work> steps;
  /// Some launch tries new code. Such a plan serves one replay, and has no graph.
  const bool is_trial;

 private:
  void split(Gpu& gpu, const AddStep& add);
  void split_into_steps();

  std::mutex mutex_;
  std::vector<Part> parts_;
  std::atomic<bool> is_built_ = false;
  std::map<const runtime::Launch*, std::pair<Mark, Mark>> times_;
};

/// Gives each replay of one recording its plan. Every so often it shows the launches to their kernels again, so that
/// they are tuned like any others. Any thread may use it.
class ReplayPlanner final : public runtime::ReplayState {
 public:
  explicit ReplayPlanner(const runtime::Recording& recording) : steps_(recording.steps) {}

  std::shared_ptr<ReplayPlan> plan();

 private:
  /// Whether the launches' code is other than in `plan_`.
  bool bind_launches();

  std::mutex mutex_;
  std::vector<runtime::Work> steps_;
  std::shared_ptr<ReplayPlan> plan_;  ///< the last that was no trial
  Clock::time_point next_review_;
};

}  // namespace claro::cuda
