#pragma once

// What happens when a call has failed.

#include "layer/explain/inquiry.h"

namespace claro::layer {

struct FailedCall : Call {
  cl_int status;  ///< CL_SUCCESS for a call that has none
  bool is_query;
  cl_program linked;  ///< what a failed link has returned
  FindingId warning;  ///< that was given before the call

  /// Runs the call's check, and throws its Failure.
  void (*examine)(Inquiry&, const FailedCall&);
  /// Null, or what `--fix` does. It returns whether the call has now succeeded.
  bool (*repair)(Inquiry&, const FailedCall&, Explanation&);
};

struct Reported {
  cl_int status;     ///< for the application; only --fix changes it
  FindingId origin;  ///< for the failures that follow from this one to point at
};

/// Finds the cause and reports it.
Reported explain_failure(const FailedCall& call) noexcept;

}  // namespace claro::layer
