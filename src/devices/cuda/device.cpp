#include "devices/cuda/device.h"

#include <glob.h>

#include "abi/feature_table.h"
#include "abi/targets.h"
#include "devices/cuda/kernel.h"
#include "devices/cuda/streams.h"
#include "runtime/printf_output.h"
#include "support/arithmetic.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cuda {
namespace {

using enum DeviceAttribute;

constexpr cl_uint kNvidiaVendorId = 0x10de;

std::string name_of(const Gpu& gpu) {
  std::array<char, 256> name{};
  cu.DeviceGetName(name.data(), name.size() - 1, gpu.ordinal());
  return name.data();
}

/// The newest that the GPU runs; empty if it is too old for all.
std::string_view target_for(const Gpu& gpu) {
  const abi::TargetInfo* best =
      abi::best_target(abi::DeviceKind::gpu, 10 * gpu.attribute(major) + gpu.attribute(minor));
  return best ? best->name : "";
}

runtime::DeviceLimits limits_of(const Gpu& gpu) {
  size_t bytes = 0;
  cu.DeviceTotalMem(&bytes, gpu.ordinal());
  bytes = settings::offered_memory(bytes);
  // CUDA keeps some of the memory for itself, and a display takes more.
  const cl_ulong allocation_bytes = round_down(bytes / 4 * 3, kMiB);
  // The printf buffer is real memory here, and may take only a small part of it.
  const size_t printable_bytes = bytes / 24 / abi::kPrintfRecordBytesPerCharacter;
  return {
      .compute_units = static_cast<cl_uint>(gpu.attribute(multiprocessors)),
      .group_size = abi::kMaxGpuGroupSize,
      .sub_group_size = abi::kWarpSize,
      .sure_group_size = kSureGroupSize,
      .item_sizes = kMaxGroupSizes,
      .global_bytes = bytes,
      .allocation_bytes = allocation_bytes,
      .constant_bytes = std::min<cl_ulong>(64 * kMiB, allocation_bytes),
      .local_bytes = static_cast<cl_ulong>(gpu.attribute(most_shared_bytes)) - abi::kGpuLocalStart,
      .printf_bytes = std::clamp<size_t>(round_down(printable_bytes, kMiB), kMiB, runtime::kPrintfTextBytes),
      .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
  };
}

runtime::DeviceDescription description_of(const Gpu& gpu) {
  const auto count = [&](DeviceAttribute name) { return static_cast<cl_uint>(gpu.attribute(name)); };
  runtime::DeviceDescription description{
      .name = name_of(gpu),
      .vendor = "NVIDIA Corporation",
      .vendor_id = kNvidiaVendorId,
      .clock_mhz = count(clock_khz) / 1000,
      .vector_bytes = 1,
      .cache_line_bytes = 128,
      .cache_bytes = count(cache_bytes),
      .group_size_multiple = abi::kWarpSize,
      .timer_nanoseconds = 500,  // as CUDA documents its events
      .corrects_errors = count(corrects_errors) != 0,
      .nvidia = runtime::NvidiaAttributes{count(major), count(minor), count(registers_per_block), count(copy_engines),
                                          count(pci_domain), count(pci_bus), count(pci_slot),
                                          count(has_time_limit) != 0, count(is_integrated) != 0},
  };
  cu.DeviceGetUuid(description.uuid.data(), gpu.ordinal());
  return description;
}

class Device final : public runtime::Device {
 public:
  explicit Device(const Gpu& gpu)
      : runtime::Device(CL_DEVICE_TYPE_GPU, limits_of(gpu), std::string(target_for(gpu)), abi::kGpuFeatures),
        description_(description_of(gpu)),
        parts_(*this, gpu.ordinal()) {}

  [[nodiscard]] const runtime::DeviceDescription& description() const override { return description_; }
  [[nodiscard]] bool is_available() const override { return parts_.gpu.is_usable(); }

  std::unique_ptr<runtime::Allocation> allocate(const runtime::AllocationRequest& request) override {
    return parts_.memory.allocate(request);
  }
  std::unique_ptr<runtime::DeviceKernel> make_kernel(runtime::Module& module, const abi::KernelInfo& info) override {
    return std::make_unique<Kernel>(*this, parts_.gpu, module, info);
  }

  std::unique_ptr<runtime::QueueState> open_queue() override { return streams_.lease(); }
  void finalize(runtime::Recording& recording) override {
    recording.on_device = std::make_unique<ReplayPlanner>(recording);
  }
  void submit(runtime::Command& command, bool awaited) noexcept override {
    Streams::of(command).submit(command, awaited);
  }
  void flush() noexcept override {
    streams_.flush();
    streams_.finish_if_exiting();
  }
  void watch(const runtime::Command& command) noexcept override { Streams::of(command).watch(); }
  bool assist(runtime::Command& command) noexcept override { return Streams::of(command).assist(command); }

 private:
  runtime::DeviceDescription description_;
  DeviceParts parts_;
  Streams streams_{parts_};
};

Survey take_survey() {
  Survey found{.absence = load_driver()};
  if (!found.absence.empty()) return found;
  found.absence = "NVIDIA's driver finds no GPU";
  int count = 0;
  cu.DeviceGetCount(&count);
  for (int index = 0; index < count; ++index) {
    Ordinal ordinal = 0;
    if (cu.DeviceGet(&ordinal, index) != Result::success) continue;
    const Gpu gpu(ordinal);
    if (target_for(gpu).empty())
      found.absence = cat("the ", name_of(gpu), " has compute capability ", gpu.attribute(major), '.',
                          gpu.attribute(minor), ", and Claro needs 7.0 or later");
    else
      found.devices.push_back(new Device(gpu));
  }
  if (!found.devices.empty()) found.absence.clear();
  return found;
}

}  // namespace

size_t likely_gpu_count() {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible && (*visible == '\0' || *visible == '-')) return 0;
  glob_t files{};
  glob("/dev/{nvidia[0-9]*,dxg}", GLOB_BRACE | GLOB_NOSORT, nullptr, &files);
  const size_t count = files.gl_pathc;
  globfree(&files);
  return count;
}

const Survey& survey() {
  static const Survey& found = *new Survey(take_survey());
  return found;
}

}  // namespace claro::cuda
