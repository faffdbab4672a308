#pragma once

// How the tracer hears from Claro's driver what became of a launch. The two may be of different releases, so only C
// types pass between them, and a change to these structures needs a new name for the function.

#include <cstdint>

namespace claro::abi {

/// A device leaves at 0 what does not apply to it.
struct LaunchFacts {
  uint64_t local_size[3];  ///< as run; the device's choice if the launch had none

  // A CPU.
  uint32_t vector_width;
  float lane_use;  ///< the share of the vectors' lanes that held a work-item
  uint32_t busy_workers, workers;
  uint32_t ignores_groups;  ///< 1 if the kernel runs the same at any local size

  // A GPU.
  uint32_t registers;     ///< per work-item
  uint64_t shared_bytes;  ///< per work-group, without what the system reserves
};

/// A launch by a kernel.
struct ChildFacts {
  const char* kernel;
  uint64_t number, parent;  ///< within the family, whose root is 0
  uint64_t started, ended;  ///< nanoseconds of CLOCK_MONOTONIC
  uint32_t dimensions;
  uint64_t global_size[3];
  LaunchFacts launch;
};

/// The tracer's own memory, which the driver may use until the launch's event is complete or has failed.
struct ObservedLaunch {
  LaunchFacts facts;
  /// Runs on any thread, after each descendant has ended.
  void (*child_ended)(const ObservedLaunch* root, const ChildFacts* child) noexcept;
};

/// Runs inside the call that enqueues a launch, on its thread. Null leaves the launch unobserved.
using LaunchObserver = ObservedLaunch* (*)() noexcept;

/// The extension function that sets the observer.
inline constexpr const char* kObserveFunction = "clObserveLaunchesCLARO";
using ObserveFunction = void (*)(LaunchObserver) noexcept;

}  // namespace claro::abi
