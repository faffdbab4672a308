#include "cli/replay/runner.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <claro/selector.hpp>
#include <cstdio>
#include <mutex>

#include "cli/lazy_loader.h"
#include "cli/replay/program_builder.h"
#include "layer/entry_points.h"
#include "rules/ask.h"
#include "support/text.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // clCreateCommandQueue is the one that every driver has

namespace claro::cli::replay {
namespace {

using capture::Held, capture::Snapshot, rules::ask, rules::create, rules::require_success;
using Status = Outcome::Status;

constexpr size_t kMostPrograms = 64;
constexpr uint32_t kLeastRuns = 3, kMostRuns = 200;
constexpr std::chrono::milliseconds kEnoughTime{200};

const rules::Dispatch& loader() {
  static const rules::Dispatch table = layer::exports_of(open_loader());
  return table;
}

ListedDevice listed(const DeviceFacts& facts) {
  return {{facts.platform_name, facts.name, rules::ask_text(loader().clGetDeviceInfo, facts.device, CL_DRIVER_VERSION)},
          facts.position()};
}

cl_device_id find_device(const ListedDevice& wanted) {
  const std::vector<DeviceFacts> all = survey_devices(loader());
  cl_device_id found = nullptr;
  for (const DeviceFacts& facts : all) {
    const bool is_named =
        wanted.device.name.empty() ? facts.type & CL_DEVICE_TYPE_CPU : facts.name == wanted.device.name;
    if (facts.platform_name == wanted.device.platform && is_named && (!found || facts.position() == wanted.position))
      found = facts.device;
  }
  if (!found) throw std::runtime_error("it is not among the devices of the loader that `claro` uses");
  return found;
}

std::mutex faults_mutex;
std::vector<abi::FaultReport> faults;

void hear_fault(const char* bytes, size_t size) noexcept {
  const std::scoped_lock lock(faults_mutex);
  if (auto report = decode<abi::FaultReport>({bytes, size})) faults.push_back(std::move(*report));
}

/// Sends standard output to a file while it lives.
class Redirection {
 public:
  explicit Redirection(const std::string& path) : saved_(dup(STDOUT_FILENO)) {
    std::fflush(stdout);
    dup2(FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)).get(), STDOUT_FILENO);
  }
  ~Redirection() {
    std::fflush(stdout);
    dup2(saved_.get(), STDOUT_FILENO);
  }
  Redirection(const Redirection&) = delete;

 private:
  FileDescriptor saved_;
};

}  // namespace

std::vector<ListedDevice> devices_here(const std::string& selector) {
  const std::vector<DeviceFacts> all = survey_devices(loader());
  std::vector<ListedDevice> found;
  std::ranges::transform(select_devices(selector, all), std::back_inserter(found), listed);
  if (found.empty()) throw std::runtime_error(describe_no_match(cat("'", selector, "'"), all));
  return found;
}

Runner::Runner(const ListedDevice& wanted)
    : device_{loader(), find_device(wanted)},
      context_(create("clCreateContext", loader().clCreateContext, nullptr, 1, &device_.id, nullptr, nullptr),
               loader().clReleaseContext),
      queue_(create("clCreateCommandQueue", loader().clCreateCommandQueue, context_.get(), device_.id,
                    CL_QUEUE_PROFILING_ENABLE),
             loader().clReleaseCommandQueue),
      device_queue_(nullptr, loader().clReleaseCommandQueue) {
  device_.context = context_.get();
  device_.queue = queue_.get();
}

void Runner::collect_faults() {
  auto* platform = ask<cl_platform_id>(loader().clGetDeviceInfo, device_.id, CL_DEVICE_PLATFORM).value_or(nullptr);
  void* listen = loader().clGetExtensionFunctionAddressForPlatform(platform, abi::kListenToFaultsFunction);
  if (!listen) throw std::runtime_error("it has no checks");
  reinterpret_cast<abi::ListenToFaultsFunction>(listen)(hear_fault);
}

Held<cl_kernel> Runner::kernel_of(const capture::Launch& launch) {
  const Digest key = digest_of(encode(launch.program));
  if (!programs_.contains(key)) {
    if (programs_.size() == kMostPrograms) programs_.clear();
    programs_.emplace(key, build_program(device_, launch.program));
  }
  return {create("clCreateKernel", loader().clCreateKernel, programs_.at(key).get(), launch.kernel.c_str()),
          loader().clReleaseKernel};
}

GroupLimits Runner::limits_of(cl_kernel kernel) const {
  using Sizes = std::array<size_t, 3>;
  const auto query = loader().clGetKernelWorkGroupInfo;
  return {ask<size_t>(query, kernel, device_.id, CL_KERNEL_WORK_GROUP_SIZE).value_or(1),
          ask<Sizes>(loader().clGetDeviceInfo, device_.id, CL_DEVICE_MAX_WORK_ITEM_SIZES).value_or(Sizes{1, 1, 1}),
          ask<Sizes>(query, kernel, device_.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE).value_or(Sizes{})};
}

cl_command_queue Runner::default_device_queue() {
  if (device_queue_) return device_queue_.get();
  const auto bytes = ask<cl_uint>(loader().clGetDeviceInfo, device_.id, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE).value_or(0);
  if (bytes == 0) throw std::runtime_error("the kernel enqueues others, which the device cannot do");
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
      CL_QUEUE_SIZE, bytes, 0};
  device_queue_.reset(create("clCreateCommandQueueWithProperties", loader().clCreateCommandQueueWithProperties,
                             device_.context, device_.id, properties));
  return device_queue_.get();
}

/// Returns the seconds that the device took.
double Runner::launch(cl_kernel kernel, const capture::Range& range, Outcome& outcome) const {
  const auto or_null = [](const std::vector<uint64_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  cl_event event = nullptr;
  require_success("clEnqueueNDRangeKernel",
                  loader().clEnqueueNDRangeKernel(device_.queue, kernel, range.global.size(), or_null(range.offset),
                                                  range.global.data(), or_null(range.local), 0, nullptr, &event));
  const Held<cl_event> held(event, loader().clReleaseEvent);
  outcome.status = Status::failed;
  require_success("clWaitForEvents", loader().clWaitForEvents(1, &event));
  require_success("clFinish", loader().clFinish(device_.queue));  // some drivers print only now
  const auto time = [&](cl_profiling_info name) {
    return static_cast<int64_t>(ask<cl_ulong>(loader().clGetEventProfilingInfo, event, name).value_or(0));
  };
  return 1e-9 * static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START));
}

void Runner::execute(const Job& job, cl_kernel kernel, Outcome& outcome) {
  const capture::Transfers transfers(loader(), device_.queue);
  LaunchObjects objects(device_, job.launch);
  objects.set_arguments(kernel, job.launch.traits.enqueues ? default_device_queue() : nullptr);
  Snapshot before = Snapshot::to_read(job.before), after = Snapshot::to_write(job.after);
  const auto run_once = [&](const std::string& output) {
    transfers.upload(job.launch, objects.placements(), before);
    std::optional<Redirection> redirection;
    if (output != "-") redirection.emplace(output.empty() ? "/dev/null" : output);
    return launch(kernel, job.launch.range, outcome);
  };
  run_once(job.output);
  transfers.download(job.launch, objects.placements(), after);

  const auto end = std::chrono::steady_clock::now() + kEnoughTime;
  const auto wants_more = [&, &done = outcome.timed_runs] {
    if (job.timed_runs != kEnoughRuns) return done < job.timed_runs;
    return done < kLeastRuns || (done < kMostRuns && std::chrono::steady_clock::now() < end);
  };
  while (wants_more()) {
    const double seconds = run_once("");
    outcome.seconds = outcome.timed_runs++ == 0 ? seconds : std::min(outcome.seconds, seconds);
  }
}

Outcome Runner::run(const Job& job, const std::function<void()>& on_built) {
  Outcome outcome{Status::not_built};
  try {
    const Held<cl_kernel> kernel = kernel_of(job.launch);
    outcome.limits = limits_of(kernel.get());
    outcome.status = Status::refused;
    on_built();
    if (!job.only_builds) execute(job, kernel.get(), outcome);
    outcome.status = Status::ran;
  } catch (const std::system_error& error) {
    outcome = {Status::refused, cat("cannot run it: ", error.what())};
  } catch (const std::runtime_error& error) {
    if (const auto* failed = dynamic_cast<const BuildFailed*>(&error)) outcome.build_log = failed->log;
    outcome.problem = cat(outcome.status == Status::not_built ? "cannot build it: "
                          : outcome.status == Status::refused ? "refuses it: "
                                                              : "fails in it: ",
                          error.what());
  }
  const std::scoped_lock lock(faults_mutex);
  outcome.faults = std::exchange(faults, {});
  return outcome;
}

}  // namespace claro::cli::replay
