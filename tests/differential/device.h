#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "differential/generator/generate.h"

namespace claro::differential {

struct RunOptions {
  int width = 0;  // of Claro's vectors; 0 leaves the choice to its compiler
  std::chrono::seconds time_limit{60};
  bool opencl_2 = false;  // generic pointers, and arguments that point into the middle of shared virtual memory
};

struct Failure {
  enum class Cause { error, crash, hang, wrong_result } cause;
  std::string detail;

  static auto fields(auto& self) { return std::tie(self.cause, self.detail); }
};

/// Runs the kernel on the first OpenCL device, in a process of its own. The caller must not have used OpenCL.
std::optional<Failure> check_on_device(const TestCase& test, const RunOptions& options);

}  // namespace claro::differential
