#pragma once

// What happens when a call has failed.

#include "layer/explain/inquiry.h"

namespace claro::layer {

struct Outcome {
  cl_int status;                      ///< CL_SUCCESS for clSVMAlloc, which has none
  std::optional<ObjectType> product;  ///< the type of handle that the call was to return
  cl_program program = nullptr;       ///< that a failed link returned
};

/// Finds the cause and reports it. Returns the status for the application, which only --fix changes.
cl_int explain_failure(const Call& call, const Outcome& outcome, SizeQuery ask_size) noexcept;

}  // namespace claro::layer
