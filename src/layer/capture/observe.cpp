#include "layer/capture/observe.h"

#include <chrono>

#include "layer/capture/readiness.h"
#include "layer/capture/session.h"
#include "layer/capture/stored_pointers.h"
#include "layer/explain/objects.h"
#include "layer/explain/vendor.h"
#include "layer/report/supervisor.h"
#include "support/debug_stops.h"
#include "support/fork.h"

namespace claro::layer::capturing {
namespace {

/// A process has one pair of snapshots.
constinit ForkResetMutex one_at_a_time;

bool may_be_live(const void* handle, ObjectType type) {
  const Object* object = objects::find(handle, type);
  return object && (!object->released() || !object->release_is_final());
}

void require_live_handles(const LaunchCall& call) {
  if (!may_be_live(call.queue, ObjectType::queue) || !may_be_live(call.kernel, ObjectType::kernel) ||
      (call.wait_count != 0) != (call.wait_list != nullptr) ||
      !std::ranges::all_of(std::span(call.wait_list, call.wait_count),
                           [](cl_event event) { return may_be_live(event, ObjectType::event); }))
    throw std::runtime_error("its queue, kernel or wait list is not one that Claro knows to be live");
}

class Observation {
 public:
  Observation(const LaunchCall& call, WatchedKernel& kernel) : call_(call), kernel_(kernel) {}

  /// False if the step failed, which has been said.
  bool attempt(const auto& step) noexcept {
    bool succeeded = false;
    on_the_side([&] {
      try {
        step();
        succeeded = true;
      } catch (const std::exception& problem) {
        report_unchecked(cat(request->launch ? "the launch" : "a launch", " of kernel '", kernel_.name,
                             "' cannot be captured: ", problem.what()));
      }
    });
    return succeeded;
  }

  void begin(uint64_t number) {
    require_live_handles(call_);
    described_ = describe(call_, kernel_);
    described_.launch.number = number;
    await_turn(call_);
    turn_.lock();
    take_snapshot(ended_.before = own_file(".before"));
    refuse_stored_pointers(described_, ended_.before);
    ended_.launch = described_.launch;
    ended_.after = own_file(".after");
    // Already, since the launch may crash.
    if (request->launch && claim_capture()) keep(ended_);
    earlier_faults_ = kernel_faults_reported;
    earlier_shown_ = request->keeps_finding ? shown_findings() : 0;
    start_ = std::chrono::steady_clock::now();
  }

  void end(cl_event event) {
    const cl_int status = vendor.clWaitForEvents(1, &event);
    ended_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    const bool has_fault = kernel_faults_reported != earlier_faults_;
    if (status != CL_SUCCESS && has_fault) return keep_if_shown();
    rules::require_success("it failed, and clWaitForEvents", status);
    if (!request->launch && !request->examines() && !has_fault) return;
    take_snapshot(ended_.after);
    ended_.launch.has_results = true;
    if (request->launch) return keep(ended_);
    const bool has_finding = request->examines() && examine();
    if (has_finding || has_fault) keep_if_shown();
  }

 private:
  /// Only `claro run` knows whether a finding is suppressed.
  void keep_if_shown() const {
    if (request->keeps_finding && shown_findings() != earlier_shown_ && claim_capture()) keep(ended_);
  }

  void take_snapshot(const std::string& path) const {
    capture::Snapshot snapshot = capture::Snapshot::to_write(path);
    capture::Transfers(vendor, call_.queue).download(described_.launch, described_.placements, snapshot);
  }

  /// True if there is a finding.
  bool examine() {
    const capture::Verdict verdict = ask_examiner(ended_);
    for (const std::string& text : verdict.notices) notify(text);
    for (const std::string& what : verdict.unchecked) report_unchecked(what);
    for (const capture::Verdict::Finding& found : verdict.findings)
      report({.kind = Kind::bad_result,
              .call = "clEnqueueNDRangeKernel",
              .rule = found.rule,
              .what = found.what,
              .fix = found.fix,
              .result = found.details},
             site_);
    if (verdict.is_compared) increment(counts->compared);
    if (verdict.is_rounded) increment(counts->rounded);
    if (verdict.is_scanned) increment(counts->scanned);
    if (!verdict.wants_more) kernel_.is_settled = true;
    return !verdict.findings.empty();
  }

  const LaunchCall& call_;
  WatchedKernel& kernel_;
  CallSite site_ = CallSite::here();
  std::unique_lock<ForkResetMutex> turn_{one_at_a_time, std::defer_lock};
  Described described_;
  capture::EndedLaunch ended_;
  uint64_t earlier_faults_ = 0, earlier_shown_ = 0;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace

cl_int observe(const Dispatch& next, const LaunchCall& call, cl_event* event, WatchedKernel& kernel, uint64_t number,
               bool is_task) {
  const auto enqueue = [&](cl_event* out) {
    return is_task ? next.clEnqueueTask(call.queue, call.kernel, call.wait_count, call.wait_list, out)
                   : next.clEnqueueNDRangeKernel(call.queue, call.kernel, call.dimensions, call.offset, call.global,
                                                 call.local, call.wait_count, call.wait_list, out);
  };
  if (Observation observation(call, kernel); observation.attempt([&] { observation.begin(number); })) {
    cl_event own = nullptr;
    const cl_int status = enqueue(event ? event : &own);
    if (status == CL_SUCCESS) observation.attempt([&] { observation.end(event ? *event : own); });
    if (status == CL_SUCCESS && own) next.clReleaseEvent(own);
    return status;
  }
  return enqueue(event);
}

}  // namespace claro::layer::capturing
