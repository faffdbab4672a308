#pragma once

#include <cstddef>

#include "support/arch/instructions.h"
#include "support/pages.h"

namespace claro::cpu {

/// What one thread needs to run kernels. The thread may be the application's, with any floating-point mode.
class Workspace {
 public:
  /// Made on first use, and freed when the thread ends. Throws std::bad_alloc.
  static Workspace& of_this_thread();

  /// At least `bytes` of page-aligned memory, valid until the next call or `trim`. Throws std::bad_alloc.
  std::byte* scratch(size_t bytes);
  /// Gives back scratch memory that is too large to keep.
  void trim();

  /// At least `bytes` of zeros with abi::kScratchMargin, which the caller leaves as zeros. Throws std::bad_alloc.
  std::byte* sums(size_t bytes);

  /// At least `bytes` for the outbox of the launch that this thread owns. Throws std::bad_alloc.
  std::byte* outbox(size_t bytes);
  /// Gives back the outbox's memory if a launch has `used` more of it than is worth keeping.
  void trim_outbox(size_t used);

  /// Calls `function` in the floating-point mode that OpenCL specifies.
  void enter(const char* kernel, bool flushes_subnormals, const auto& function) noexcept {
    const arch::StandardFloatMode mode(flushes_subnormals);
    kernel_ = kernel;
    function();
    kernel_ = nullptr;
  }

  /// As abi::kRunningKernelFunction.
  static const char* running_kernel() noexcept;

 private:
  Workspace() = default;

  Pages scratch_, sums_, outbox_;
  const char* kernel_ = nullptr;
};

}  // namespace claro::cpu
