#pragma once

#include <list>

#include "devices/cuda/code.h"
#include "runtime/module.h"

namespace claro::cuda {

/// A kernel has general code, which runs any launch. Once it has been launched a while, code for what those launches
/// had in common is made in the background.
class Kernel final : public runtime::DeviceKernel {
 public:
  Kernel(const runtime::Device& device, Gpu& gpu, runtime::Module& module, const abi::KernelInfo& info);

  [[nodiscard]] size_t max_group_size() const override { return general().max_threads; }
  void prepare(runtime::Launch& launch) override;
  void verify() const override;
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

  struct Compiled {
    abi::GpuCode code;
    std::optional<Bytes> machine_code;
  };

  [[nodiscard]] Code& general() const;
  /// It does not enter CUDA.
  [[nodiscard]] Compiled compile(const abi::GpuVariant& variant) const;
  /// These two need `tuning_mutex_`.
  Series& series_of(const NdRange& range);
  /// Returns the variant to make, if it is time for one.
  std::optional<abi::GpuVariant> note_untuned(Series& series, const runtime::Launch& launch) const;
  /// Null if none serves the launch yet.
  Code* tuned_for(const runtime::Launch& launch);
  /// Empty if that fails, which only costs speed.
  [[nodiscard]] std::optional<Compiled> try_to_compile(const abi::GpuVariant& variant) const noexcept;
  Code* adopt(Series& series, const abi::GpuVariant& variant, const std::optional<Compiled>& compiled) noexcept;
  void explain_no_tuning(const char* reason) const noexcept;

  const runtime::Device& device_;
  Gpu& gpu_;
  runtime::Module& module_;
  const abi::KernelInfo& info_;

  mutable ForkResetMutex general_mutex_;
  mutable std::unique_ptr<Code> general_;
  mutable std::atomic<Code*> loaded_general_ = nullptr;

  std::mutex tuning_mutex_;
  const Tuning tuning_;
  Series rest_;
  std::list<Series> large_;
};

}  // namespace claro::cuda
