#pragma once

#include <list>

#include "devices/cuda/gpu.h"
#include "devices/cuda/launch_plan.h"
#include "runtime/module.h"

namespace claro::cuda {

/// One variant of a kernel, loaded on the GPU.
class Code : public runtime::LoadedCode {
 public:
  /// Throws runtime::DeviceError.
  Code(Gpu& gpu, const abi::KernelInfo& info, abi::GpuVariant made_for, const abi::GpuCode& code);

  /// What a block takes, for `local_bytes` of local memory.
  static uint64_t shared_bytes(uint64_t local_bytes) {
    return local_bytes == 0 ? 0 : abi::kGpuLocalStart + local_bytes;
  }

  // These need a Gpu::Scope, and throw runtime::DeviceError.
  void launch(StreamHandle stream, Shape blocks, const Shape& threads, uint64_t local_bytes, const void* parameter);
  /// Launches every piece. `addresses` has those that the kernel needs besides its arguments.
  void launch(StreamHandle stream, const runtime::Launch& work, const abi::GpuPiece& addresses);

  const abi::KernelInfo& kernel;
  const abi::GpuVariant variant;
  int max_threads = 0, registers = 0, private_bytes = 0;

 private:
  struct Unload {
    Gpu* gpu;

    void operator()(ModuleHandle module) const noexcept {
      gpu->clean_up([&] { cu.ModuleUnload(module); });
    }
  };

  Gpu& gpu_;
  std::unique_ptr<ModuleTag, Unload> module_;
  FunctionHandle function_ = nullptr;
  uint32_t groups_per_block_;
  std::once_flag large_shared_allowed_;
};

/// A kernel has general code, which runs any launch. Once it has been launched a while, code for what those launches
/// had in common is made in the background.
class Kernel final : public runtime::DeviceKernel {
 public:
  Kernel(const runtime::Device& device, Gpu& gpu, runtime::Module& module, const abi::KernelInfo& info);

  [[nodiscard]] size_t max_group_size() const override { return general().max_threads; }
  void prepare(runtime::Launch& launch) override;
  [[nodiscard]] std::string resource_report() const override;

  /// Gives `range` a local size, if it has none.
  Code& prepare_child(NdRange& range) const;

 private:
  enum class Tuning { never, when_hot, at_once };

  /// Launches that are tuned together: the large ones of one shape, or all the rest.
  struct Series {
    Size3 global{}, local{};
    std::vector<std::unique_ptr<Code>> tuned;  ///< each assumes less than the one before
    std::optional<abi::GpuVariant> common;     ///< to the launches so far
    unsigned untuned_launches = 0;
    Clock::time_point untuned_since;
    bool may_tune = true;
  };

  [[nodiscard]] Code& general() const;
  [[nodiscard]] std::unique_ptr<Code> load(const abi::GpuVariant& variant) const;
  /// These two need `tuning_mutex_`.
  Series& series_of(const NdRange& range);
  /// Returns the variant to make, if it is time for one.
  std::optional<abi::GpuVariant> note_untuned(Series& series, const runtime::Launch& launch) const;
  /// Null if none serves the launch yet.
  Code* tuned_for(const runtime::Launch& launch);
  Code* tune(Series& series, const abi::GpuVariant& variant) noexcept;

  const runtime::Device& device_;
  Gpu& gpu_;
  runtime::Module& module_;
  const abi::KernelInfo& info_;

  mutable std::mutex general_mutex_;
  mutable std::unique_ptr<Code> general_;
  mutable std::atomic<Code*> loaded_general_ = nullptr;

  std::mutex tuning_mutex_;
  const Tuning tuning_;
  Series rest_;
  std::list<Series> large_;
};

}  // namespace claro::cuda
