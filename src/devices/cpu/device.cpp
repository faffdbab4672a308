#include "devices/cpu/device.h"

#include <utility>

#include "abi/feature_table.h"
#include "abi/targets.h"
#include "devices/cpu/allocation.h"
#include "devices/cpu/device_workers.h"
#include "devices/cpu/kernel.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/run_launch.h"
#include "devices/cpu/transfers.h"
#include "support/affinity.h"
#include "support/arithmetic.h"
#include "support/imposed_limits.h"
#include "support/settings.h"

namespace claro::cpu {
namespace {

runtime::DeviceLimits find_limits() {
  const uint64_t global_bytes =
      settings::offered_memory(round_down(usable_memory_bytes() / 4 * 3, kMiB));  // the host needs the rest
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
      .printf_bytes = runtime::kPrintfTextBytes,
      .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
             CL_DEVICE_SVM_ATOMICS,
  };
}

runtime::DeviceLimits lowered(runtime::DeviceLimits own) {
  if (!imposed_limits()) return own;
  own.group_size = within_imposed(own.group_size, &ImposedLimits::group_size);
  for (size_t d = 0; d < 3; ++d) own.item_sizes[d] = std::min(own.group_size, imposed_limits()->item_sizes[d]);
  own.global_bytes = within_imposed(own.global_bytes, &ImposedLimits::global_bytes);
  own.allocation_bytes = within_imposed(own.allocation_bytes, &ImposedLimits::allocation_bytes);
  own.constant_bytes = within_imposed(own.constant_bytes, &ImposedLimits::constant_bytes);
  own.local_bytes = within_imposed(own.local_bytes, &ImposedLimits::local_bytes);
  own.printf_bytes = within_imposed(own.printf_bytes, &ImposedLimits::printf_bytes);
  return own;
}

runtime::DeviceDescription describe(std::string_view target) {
  runtime::DeviceDescription description = describe_processor(target);
  if (!passes_for_gpu()) return description;
  // Under the processor's vendor, programs would take it for that vendor's GPU.
  description.vendor = runtime::kOwnVendor;
  description.vendor_id = 0;
  description.group_size_multiple = abi::kWarpSize;
  return description;
}

class Device final : public runtime::Device {
 public:
  Device()
      : runtime::Device(CL_DEVICE_TYPE_CPU, lowered(find_limits()), std::string(abi::best_cpu_target().name),
                        abi::kCpuFeatures),
        workers_(DeviceWorkers::acquire({.threads = limits().compute_units, .admits_guests = true})) {}
  Device(Device& whole, const Allotment& allotment)
      : runtime::Device(whole, allotment.threads), workers_(DeviceWorkers::acquire(allotment)) {}

  [[nodiscard]] cl_device_type type() const override {
    return passes_for_gpu() ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
  }

  [[nodiscard]] const runtime::DeviceDescription& description() const override {
    static const auto& description = *new runtime::DeviceDescription(describe(target_name()));
    return description;
  }

  std::unique_ptr<runtime::Allocation> allocate(const runtime::AllocationRequest& request) override {
    try {
      auto allocation = std::make_unique<HostAllocation>(request);
      if (request.contents)
        copy(workers_->executor().guest_thread(), {request.contents}, {allocation->host_view()}, {request.bytes, 1, 1});
      return allocation;
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  std::unique_ptr<runtime::DeviceKernel> make_kernel(runtime::Module& module, const abi::KernelInfo& info) override {
    return std::make_unique<Kernel>(*this, module, info, limits().compute_units,
                                    passes_for_gpu() ? abi::Step::if_shared : abi::Step::if_fenced);
  }

  void finalize(runtime::Recording& recording) override { Executor::finalize(recording); }

  void submit(runtime::Command& command, bool awaited) noexcept override {
    workers_->executor().submit(command, awaited);
  }
  void flush() noexcept override { workers_->executor().flush(); }
  bool assist(runtime::Command& command) noexcept override { return workers_->executor().assist(command); }

  [[nodiscard]] cl_uint max_parts() const override { return limits().compute_units > 1 ? limits().compute_units : 0; }

  runtime::Ref<runtime::Device> make_part(cl_uint compute_units) override {
    return part_with({compute_units, workers_->allotment().processors});
  }

  [[nodiscard]] cl_device_affinity_domain affinity_domains() const override {
    cl_device_affinity_domain found = 0;
    for (cl_device_affinity_domain domain = CL_DEVICE_AFFINITY_DOMAIN_NUMA;
         domain <= CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE; domain *= 2)
      if (processors_by(domain).size() > 1) found |= domain | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    return found;
  }

  std::vector<runtime::Ref<runtime::Device>> split(cl_device_affinity_domain domain) override {
    std::vector<runtime::Ref<runtime::Device>> parts;
    for (const cpu_set_t& processors : processors_by(domain))
      parts.push_back(part_with({static_cast<unsigned>(CPU_COUNT(&processors)), processors}));
    return parts;
  }

 private:
  runtime::Ref<runtime::Device> part_with(const Allotment& allotment) {
    return runtime::Ref<runtime::Device>::adopt(new Device(*this, allotment));
  }

  /// Empty unless each compute unit stands for one processor.
  [[nodiscard]] std::vector<cpu_set_t> processors_by(cl_device_affinity_domain domain) const {
    const Allotment& own = workers_->allotment();
    const std::optional<cpu_set_t> processors = own.processors ? own.processors : processors_of_process();
    if (!processors || std::cmp_not_equal(CPU_COUNT(&*processors), own.threads)) return {};
    return group_by_domain(*processors, domain);
  }

  DeviceWorkers::Lease workers_;
};

}  // namespace

bool passes_for_gpu() {
  static const bool passes = settings::kAs.get().has_value();
  return passes;
}

runtime::Device& device() {
  static Device& the_device = *new Device;
  return the_device;
}

}  // namespace claro::cpu
