#pragma once

#include "layer/call.h"

namespace claro::layer {

/// Replaces entries of `table`, a copy of `untraced`, so that every queue profiles. It hides that from the program,
/// and also the references that the tracer holds.
void profile_every_queue(Dispatch& table);

}  // namespace claro::layer
