#pragma once

// The part of the layer behind `claro capture`, and `claro run --compare`, `--nan` and `--capture`.

#include "layer/call.h"

namespace claro::layer {

/// A copy of `next`, unless one of those commands is listening. It goes above the explainer, whose objects it borrows.
const Dispatch& capture_launches(const Dispatch& next);

/// True under `claro capture` without a time limit, where nothing needs the order of commands.
bool is_only_capturing();

}  // namespace claro::layer
