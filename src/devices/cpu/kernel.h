#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "abi/cpu_kernel.h"
#include "devices/cpu/code_image.h"
#include "runtime/module.h"
#include "runtime/work.h"
#include "support/fork.h"

namespace claro::cpu {

/// One variant of a kernel, ready to run.
struct Code : runtime::LoadedCode {
  Code(const abi::KernelInfo& info, const abi::CpuVariant& made_for, abi::CpuCode code);

  [[nodiscard]] bool runs_groups() const { return kernel.observes_groups && !variant.packs_groups; }
  [[nodiscard]] uint64_t stack_bytes() const {
    constexpr uint64_t kForCheckHooks = 4096;
    return layout.stack_bytes + (variant.checks == abi::Checks::none ? 0 : kForCheckHooks);
  }

  const abi::KernelInfo& kernel;
  abi::CpuVariant variant;
  CodeImage image;
  abi::CpuCode layout;  ///< without its image
  /// What a work-item cost in the last launch that was timed; 0 before the first.
  std::atomic<float> item_nanoseconds = 0;
  std::unique_ptr<Code> older;
};

class Kernel final : public runtime::DeviceKernel {
 public:
  Kernel(const runtime::Device& device, runtime::Module& module, const abi::KernelInfo& info, unsigned threads);

  [[nodiscard]] size_t max_group_size() const override { return max_group_size_; }
  void prepare(runtime::Launch& launch) override;
  /// The same for a child launch. It may compile too.
  Code& prepare_child(runtime::NdRange& range);

 private:
  /// The variant for a launch by the host, before its arguments are looked at.
  [[nodiscard]] abi::CpuVariant plan(runtime::NdRange& range, unsigned best_axis) const;
  void complete_local_size(runtime::NdRange& range) const;
  [[nodiscard]] bool may_specialize(const runtime::Size3& group) const;
  Code& code_for(abi::CpuVariant wanted);
  [[nodiscard]] Code* find_loaded(const abi::CpuVariant& wanted) const;
  Code& load(const abi::CpuVariant& wanted);
  std::unique_ptr<Code> obtain(const abi::CpuVariant& wanted);

  const runtime::Device& device_;
  runtime::Module& module_;
  const abi::KernelInfo& info_;
  unsigned threads_;
  size_t max_group_size_;
  uint32_t widest_;
  abi::Checks checks_;
  std::atomic<uint8_t> best_axis_ = 0;  ///< known once some code is loaded

  // A list that only grows at its head, so that launches search it without a lock.
  ForkResetMutex load_mutex_;
  std::unique_ptr<Code> loaded_;
  std::atomic<Code*> newest_ = nullptr;
};

}  // namespace claro::cpu
