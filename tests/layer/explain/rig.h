#pragma once

// A loader layer that holds the explainer, keeps its findings for the test, and can stand in for the driver below it.

#include <CL/cl.h>

#include <map>
#include <string>
#include <vector>

#include "layer/findings.h"

#pragma GCC visibility push(default)
namespace claro::test {

struct Rig {
  layer::Options options;
  std::vector<layer::Finding> findings;  ///< the id of each is its index plus 1

  /// The next call of this name does not reach the driver, and fails with `refusal`.
  std::string refused_call;
  cl_int refusal = CL_SUCCESS;
  /// Answers to clGetDeviceInfo that replace the driver's.
  std::map<cl_device_info, cl_ulong> device_answers;
  /// Every program says that it is being built, which otherwise takes a race.
  bool programs_are_busy = false;

  void refuse(std::string_view call, cl_int code) {
    refused_call = call;
    refusal = code;
  }
};

Rig& rig();
/// Clears all of it, and what the explainer remembers of earlier failures.
void reset_rig();
void report_leaks();

}  // namespace claro::test
#pragma GCC visibility pop
