#pragma once

// Turns the driver's objects into a capture::Launch.

#include "capture/transfer.h"
#include "layer/capture/watched_kernel.h"

namespace claro::layer::capturing {

struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t *offset, *global, *local;
  cl_uint wait_count;
  const cl_event* wait_list;
};

struct Described {
  capture::Launch launch;
  std::vector<capture::Placement> placements;  ///< of its memories
  cl_context context = nullptr;
  bool may_follow_pointers = true;
};

/// The queue and the kernel must be live. Throws std::runtime_error with what keeps the launch from being captured.
Described describe(const LaunchCall& call, const WatchedKernel& kernel);

}  // namespace claro::layer::capturing
