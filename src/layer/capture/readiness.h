#pragma once

// A launch's inputs can be read only once the commands before it have ended. Waiting for that must not hang a program
// that would have gone on.

#include "layer/capture/describe.h"

namespace claro::layer::capturing {

/// Replaces the entries of `table` for user events and callbacks with ones that call the old.
void follow_user_events_and_callbacks(rules::Dispatch& table);

/// Waits until the launch could start. Throws std::runtime_error if that may depend on what this thread does next.
void await_turn(const LaunchCall& call);

}  // namespace claro::layer::capturing
