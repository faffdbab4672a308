#pragma once

// A process that loads one driver, so that a crash or a hang costs one figure and drivers cannot disturb each other.

#include <chrono>

#include "cli/bench/protocol.h"
#include "support/child_process.h"

namespace claro::cli {

/// The option of `claro bench` that makes it a worker.
inline constexpr const char* kWorkerFlag = "--worker";

class Worker {
 public:
  Worker(const Task& task, std::chrono::seconds time_limit);

  /// After a reply that is not ok, the worker is of no further use.
  Reply ask();

 private:
  ChildProcess process_;
  std::chrono::seconds time_limit_;
};

/// The worker's side: answers on standard input's socket until it closes.
[[noreturn]] void serve_as_worker();

}  // namespace claro::cli
