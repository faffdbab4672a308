#pragma once

#include <atomic>

#include "layer/call.h"

namespace claro::layer {

/// What lies beneath this stage. Call it with no lock held: a driver may run the program's callbacks in any call.
inline Dispatch driver;

/// Whether kernels run under `--check`, and so on Claro's CPU device.
inline bool is_checking = false;

/// The event of an unfinished command. While the program has a reference, the stage borrows that one, so that the
/// program sees the count that it expects. Destroy it with no lock held.
struct HeldEvent {
  HeldEvent(cl_event event, bool owned) : handle(event), is_owned(owned) {}
  HeldEvent(const HeldEvent&) = delete;
  ~HeldEvent() {
    if (is_owned) driver.clReleaseEvent(handle);
  }

  cl_event handle;
  std::atomic<bool> is_owned;
};

}  // namespace claro::layer
