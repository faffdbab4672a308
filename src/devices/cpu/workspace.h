#pragma once

#include <cstddef>

#include "support/pages.h"

namespace claro::cpu {

/// What one thread needs to run kernels. The thread may be the application's, with any stack and floating-point mode.
class Workspace {
 public:
  /// Made on first use, and freed when the thread ends. Throws std::bad_alloc.
  static Workspace& of_this_thread();

  /// At least `bytes` of page-aligned memory, valid until the next call or `trim`. Throws std::bad_alloc.
  std::byte* scratch(size_t bytes);
  /// Gives back scratch memory that is too large to keep.
  void trim();

  /// Calls `function` on Claro's stack and in the floating-point mode that OpenCL specifies.
  template <class Function>
  void enter(Function function) {
    enter([](void* context) noexcept { (*static_cast<Function*>(context))(); }, &function);
  }

 private:
  Workspace();
  void enter(void (*function)(void*), void* context);

  Pages stack_, scratch_;
};

}  // namespace claro::cpu
