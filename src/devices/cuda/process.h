#pragma once

// How CUDA starts and ends in a process that is not Claro's.

#include "devices/cuda/api.h"

namespace claro::cuda {

constexpr const char* kAssemblerLibrary = "libnvidia-ptxjitcompiler.so.1";

/// cuInit, for the library that dlopen gave. If that is the process's first, CUDA's exit handlers are put off until the
/// host's have run, however early those were registered.
Result start_cuda(void* library);

/// CUDA loads even machine code through its assembler's library, whose exit handlers must be put off likewise.
void prepare_to_load_code();

/// CUDA does not survive a fork.
bool is_forked_child();

/// Whether CUDA_LAUNCH_BLOCKING is on.
bool is_launch_blocking();

/// Claro's own threads must not be inside CUDA while it shuts down with the process.
class BackgroundWork {
 public:
  /// False once the process is exiting.
  static bool is_allowed();
  /// Whether the process waits for this thread's work to end.
  static bool holds_up_exit();

  /// Never returns once the process is exiting.
  BackgroundWork();
  BackgroundWork(const BackgroundWork&) = delete;
  ~BackgroundWork();
};

}  // namespace claro::cuda
