#include "cli/bench/call_cost.h"

#include <CL/cl_layer.h>

#include <algorithm>
#include <claro/selector.hpp>
#include <limits>
#include <stdexcept>
#include <thread>

#include "bench/catalog.h"
#include "cli/bench/measures.h"
#include "cli/capture/watch.h"
#include "cli/lazy_loader.h"
#include "cli/run/environment.h"
#include "cli/trace/collector.h"
#include "layer/entry_points.h"
#include "layer/libraries.h"
#include "rules/call_failed.h"
#include "support/settings.h"

namespace claro::cli {
namespace {

constexpr int kLaunchesPerBatch = 100;

/// Each launch sets an argument. With an event, that is then queried and released.
enum class Calls { launch_alone, with_event };
constexpr int count_of(Calls calls) { return calls == Calls::with_event ? 4 : 2; }

void check(cl_int status) { rules::require_success("a call", status); }

const cl_icd_dispatch& through_layer(const cl_icd_dispatch& loader) {
  void* library = dlopen(layer_library(layer::kLayerLibrary).c_str(), RTLD_NOW);
  const auto start = reinterpret_cast<pfn_clInitLayer>(library ? dlsym(library, "clInitLayer") : nullptr);
  if (!start) throw std::runtime_error(dlerror());
  cl_uint slots = 0;
  const cl_icd_dispatch* table = nullptr;
  check(start(sizeof loader / sizeof(void*), &loader, &slots, &table));
  return *table;
}

/// Launches an empty kernel through one table. Its objects last as long as the worker.
class Launcher {
 public:
  Launcher(const cl_icd_dispatch& api, const DeviceAddress& address) : api_(api) {
    cl_device_id device = nullptr;
    for (const auto& facts : survey_devices(api))
      if (facts.platform_index == address.platform && facts.device_index == address.device) device = facts.device;
    context_ = rules::create("clCreateContext", api.clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue_ = rules::create("clCreateCommandQueue", api.clCreateCommandQueue, context_, device, 0);
    buffer_ = rules::create("clCreateBuffer", api.clCreateBuffer, context_, CL_MEM_READ_WRITE, sizeof(cl_int), nullptr);
    const std::string source(bench::kEmptyKernel.source());
    const char* text = source.c_str();
    cl_program program =
        rules::create("clCreateProgramWithSource", api.clCreateProgramWithSource, context_, 1, &text, nullptr);
    check(api.clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    kernel_ = rules::create("clCreateKernel", api.clCreateKernel, program, "empty");
  }

  /// The commands wait behind a user event, so that running them disturbs nothing.
  [[nodiscard]] double seconds_per_call(Calls calls) const {
    cl_event gate = rules::create("clCreateUserEvent", api_.clCreateUserEvent, context_);
    check(api_.clEnqueueBarrierWithWaitList(queue_, 1, &gate, nullptr));
    const Stopwatch stopwatch;
    for (int i = 0; i < kLaunchesPerBatch; ++i) launch(calls);
    const double taken = stopwatch.seconds();
    check(api_.clSetUserEventStatus(gate, CL_COMPLETE));
    check(api_.clFinish(queue_));
    check(api_.clReleaseEvent(gate));
    return taken / (kLaunchesPerBatch * count_of(calls));
  }

  void run(int launches) const {
    const size_t items = 64;
    check(api_.clSetKernelArg(kernel_, 0, sizeof(cl_mem), &buffer_));
    for (int i = 0; i < launches; ++i)
      check(api_.clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &items, &items, 0, nullptr, nullptr));
    check(api_.clFinish(queue_));
  }

 private:
  void launch(Calls calls) const {
    const size_t one = 1;
    cl_event event = nullptr;
    cl_int progress = CL_QUEUED;
    check(api_.clSetKernelArg(kernel_, 0, sizeof(cl_mem), &buffer_));
    check(api_.clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &one, &one, 0, nullptr,
                                      calls == Calls::with_event ? &event : nullptr));
    if (!event) return;
    check(api_.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, nullptr));
    check(api_.clReleaseEvent(event));
  }

  const cl_icd_dispatch& api_;
  cl_context context_;
  cl_command_queue queue_;
  cl_mem buffer_;
  cl_kernel kernel_;
};

/// What `claro trace` does beside the program. Make it before the layer starts.
struct Tracing {
  explicit Tracing(const std::filesystem::path& folder)
      : file(folder / "trace.json"), collector(folder, file, {}, true) {
    setenv(settings::kRunFolder.name, folder.c_str(), 1);
  }

  void catch_up() {
    while (collector.collect().count() == 0) {
    }
  }

  TraceFile file;
  Collector collector;
};

double time_added_per_call(const Task& task, const std::function<void()>& between_batches,
                           Calls calls = Calls::with_event) {
  constexpr int kSamples = 10;
  const cl_icd_dispatch loader = layer::exports_of(open_loader());
  const Launcher plain(loader, task.address), watched(through_layer(loader), task.address);
  double best_plain = std::numeric_limits<double>::infinity(), best_watched = best_plain;
  const auto take_turn = [&] {
    best_plain = std::min(best_plain, plain.seconds_per_call(calls));
    best_watched = std::min(best_watched, watched.seconds_per_call(calls));
    between_batches();
  };
  take_turn();  // drivers compile during the first
  const Stopwatch stopwatch;
  do take_turn();
  while (stopwatch.seconds() < kSamples * task.effort.sample_seconds);
  return best_watched - best_plain;
}

double seconds_of(const std::function<void()>& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

}  // namespace

double time_added_by_run(const Task& task) {
  return time_added_per_call(task, [] {});
}

double time_added_by_capture(const Task& task) {
  // The kernel matches, so its arguments are kept, and its turn never comes.
  const std::filesystem::path folder = task.folder;
  const capturing::LaunchWatch watch({{.kernels = {"*"}, .launch = UINT64_MAX}, folder / "capture"}, {}, folder);
  setenv(settings::kRunFolder.name, folder.c_str(), 1);
  return time_added_per_call(task, [] {}, Calls::launch_alone) * count_of(Calls::launch_alone);
}

double time_added_by_trace(const Task& task) {
  Tracing tracing(task.folder);
  return time_added_per_call(task, [&] { tracing.catch_up(); });
}

double slowdown_by_trace(const Task& task) {
  constexpr int kTurns = 9;
  const int launches = task.effort.endurance_launches / 10;
  Tracing tracing(task.folder);
  const cl_icd_dispatch loader = layer::exports_of(open_loader());
  const Launcher plain(loader, task.address), watched(through_layer(loader), task.address);
  const auto run_traced = [&] {
    FutexWord done = 0;
    const std::jthread beside([&](const std::stop_token& stop) {
      const std::stop_callback wake(stop, [&] {
        done = 1;
        futex_wake(done);
      });
      yield_to_program();
      while (done == 0) futex_wait(done, 0, tracing.collector.collect());
      tracing.catch_up();
    });
    return seconds_of([&] { watched.run(launches); });
  };
  plain.run(1);
  watched.run(1);
  // Drivers' threads fall into faster and slower rhythms, so the best of each would compare two strokes of luck.
  std::array<double, kTurns> ratios{};
  for (double& ratio : ratios) ratio = run_traced() / seconds_of([&] { plain.run(launches); });
  std::ranges::sort(ratios);
  return ratios[kTurns / 2] - 1;
}

}  // namespace claro::cli
