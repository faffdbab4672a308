#pragma once

#include <atomic>

#include "abi/cpu_kernel.h"
#include "devices/cpu/code_image.h"
#include "devices/cpu/debug/debugger_entry.h"
#include "devices/cpu/debug/line_samples.h"
#include "runtime/device.h"

namespace claro::cpu {

/// One variant of a kernel, ready to run.
struct Code : runtime::LoadedCode {
  /// From an encoded CpuVariant and CpuCode. Throws runtime::DeviceError.
  Code(const abi::KernelInfo& info, const Bytes& made_for, const Bytes& code);

  [[nodiscard]] bool runs_groups() const { return variant.runs_groups(kernel); }
  /// What a thread must have left to start it.
  [[nodiscard]] uint64_t stack_bytes() const {
    constexpr uint64_t kForCheckHooks = 4096, kForRecursion = 4 << 20;
    return layout.stack_bytes + (variant.checks == abi::Checks::none ? 0 : kForCheckHooks) +
           (layout.is_recursive ? kForRecursion : 0);
  }

  const abi::KernelInfo& kernel;
  abi::CpuVariant variant;
  abi::CpuCode layout;  ///< without its image and debug tables
  size_t image_bytes;
  CodeImage image;
  /// Code with debug tables has one of these two.
  std::unique_ptr<LineCounts> line_counts;
  std::optional<DebuggerEntry> debugger_entry;
  /// What a work-item cost in the last launch that was timed; 0 before the first.
  std::atomic<float> item_nanoseconds = 0;
};

}  // namespace claro::cpu
