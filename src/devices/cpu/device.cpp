#include "devices/cpu/device.h"

#include <pthread.h>

#include "abi/cpu_target.h"
#include "devices/cpu/allocation.h"
#include "devices/cpu/executor.h"
#include "devices/cpu/kernel.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/run_launch.h"
#include "devices/cpu/transfers.h"

namespace claro::cpu {
namespace {

runtime::DeviceLimits find_limits() {
  const uint64_t global_bytes = usable_memory_bytes() / 4 * 3 / kMiB * kMiB;  // the host needs the rest
  const uint64_t allocation_bytes = global_bytes / 2;
  return {
      .compute_units = usable_threads(),
      .group_size = kMaxGroupSize,
      .sub_group_size = abi::kCpuSubGroupSize,
      .item_sizes = {kMaxGroupSize, kMaxGroupSize, kMaxGroupSize},
      .global_bytes = global_bytes,
      .allocation_bytes = allocation_bytes,
      .constant_bytes = std::min(64 * kMiB, allocation_bytes),
      .local_bytes = kMiB,
      .printf_bytes = runtime::kPrintfBytes,
      .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
             CL_DEVICE_SVM_ATOMICS,
  };
}

class Device final : public runtime::Device {
 public:
  Device() : runtime::Device(CL_DEVICE_TYPE_CPU, find_limits(), abi::best_cpu_target(), abi::kCommonFeatures) {
    start_afresh();
    pthread_atfork(nullptr, nullptr, [] { static_cast<Device&>(device()).start_afresh(); });
  }

  [[nodiscard]] const runtime::DeviceDescription& description() const override {
    static const auto& description = *new runtime::DeviceDescription(describe_processor(target_name()));
    return description;
  }

  std::unique_ptr<runtime::Allocation> allocate(const runtime::AllocationRequest& request) override {
    try {
      auto allocation = std::make_unique<HostAllocation>(request);
      if (request.contents)
        copy(executor_->guest_crew(), {request.contents}, {allocation->host_view()}, {request.bytes, 1, 1});
      return allocation;
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  std::unique_ptr<runtime::DeviceKernel> make_kernel(runtime::Module& module, const abi::KernelInfo& info) override {
    return std::make_unique<Kernel>(module, info, limits().compute_units);
  }

  void submit(runtime::Command& command, bool awaited) noexcept override { executor_->submit(command, awaited); }
  void flush() noexcept override { executor_->flush(); }
  bool assist(runtime::Command& command) noexcept override { return executor_->assist(command); }

 private:
  /// A forked child has none of the parent's workers, and abandons their executor in whatever state they left it.
  void start_afresh() { executor_ = new Executor(limits().compute_units); }

  Executor* executor_ = nullptr;
};

}  // namespace

runtime::Device& device() {
  static Device& the_device = *new Device;
  return the_device;
}

}  // namespace claro::cpu
