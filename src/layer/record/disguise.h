#pragma once

#include <CL/cl_icd.h>

namespace claro::layer {

/// Replaces entries of `table`, a copy of `untraced`, so that every queue profiles. It hides that from the program,
/// and also the references that the tracer holds.
void profile_in_secret(cl_icd_dispatch& table);

}  // namespace claro::layer
