#include "devices/cuda/replay.h"

#include "runtime/variants.h"

namespace claro::cuda {
namespace {

using runtime::Launch;
using runtime::Work;

constexpr std::chrono::milliseconds kReviewPeriod{10};
/// One step alone is quicker to put in the stream than its graph.
constexpr size_t kLeastGraphSteps = 2;

bool has_trial(const std::vector<Work>& steps) {
  return std::ranges::any_of(steps, [](const Work& step) {
    const auto* launch = std::get_if<Launch>(&step);
    return launch && (launch->binding.challenger || launch->binding.is_timed);
  });
}

}  // namespace

ReplayPlan::ReplayPlan(std::vector<Work> bound_steps) : steps(std::move(bound_steps)), is_trial(has_trial(steps)) {
  if (!is_trial) return;
  split_into_steps();
  is_built_ = true;
}

const std::vector<ReplayPlan::Part>& ReplayPlan::build(Gpu& gpu, const AddStep& add) {
  if (is_built_) return parts_;
  const std::scoped_lock lock(mutex_);
  if (is_built_) return parts_;
  try {
    split(gpu, add);
  } catch (const runtime::DeviceError&) {
    split_into_steps();  // if a step is at fault, it says so when it runs
  }
  is_built_ = true;
  return parts_;
}

void ReplayPlan::split(Gpu& gpu, const AddStep& add) {
  const Gpu::Scope scope(gpu);
  parts_.clear();
  for (size_t first = 0; first < steps.size();) {
    auto graph = std::make_unique<Graph>(gpu);
    size_t end = first;
    while (end < steps.size() && add(*graph, steps[end])) ++end;
    if (end - first < kLeastGraphSteps) {
      parts_.push_back({&steps[first++]});
      continue;
    }
    graph->finish();
    parts_.push_back({nullptr, std::move(graph)});
    first = end;
  }
}

void ReplayPlan::split_into_steps() {
  parts_.clear();
  for (const Work& step : steps) parts_.push_back({&step});
}

void ReplayPlan::note_times(const Launch& launch, Mark before, Mark after) {
  times_[&launch] = {std::move(before), std::move(after)};
}

void ReplayPlan::report(const GpuClock* clock) noexcept {
  if (!is_trial) return;
  for (const Work& step : steps) {
    const auto* launch = std::get_if<Launch>(&step);
    if (!launch || !launch->binding.is_timed) continue;
    int64_t taken = 0;
    try {
      if (const auto marks = times_.find(launch); clock && marks != times_.end())
        taken = clock->nanoseconds_between(marks->second.first, marks->second.second);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it counts as not run
    }
    launch->series->report(launch->binding, static_cast<double>(taken), volume(launch->range.global));
  }
}

std::shared_ptr<ReplayPlan> ReplayPlanner::plan() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (plan_ && now < next_review_) return plan_;
  const bool has_new_code = bind_launches();
  if (has_trial(steps_)) return std::make_shared<ReplayPlan>(steps_);
  if (has_new_code) plan_ = std::make_shared<ReplayPlan>(steps_);
  next_review_ = now + kReviewPeriod;
  return plan_;
}

bool ReplayPlanner::bind_launches() {
  bool has_new_code = !plan_;
  for (size_t index = 0; index < steps_.size(); ++index) {
    auto* launch = std::get_if<Launch>(&steps_[index]);
    if (!launch) continue;
    if (!launch->series) launch->kernel->prepare(*launch);
    if (launch->series) launch->binding = launch->series->bind();
    has_new_code = has_new_code || launch->binding.code != std::get<Launch>(plan_->steps[index]).binding.code;
  }
  return has_new_code;
}

}  // namespace claro::cuda
