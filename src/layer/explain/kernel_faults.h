#pragma once

// Turns what Claro's checks find in a kernel into findings, with the places in the host's code that belong to them.

#include "abi/kernel_fault.h"

namespace claro::layer {

void listen_to_faults(abi::ListenToFaultsFunction listen);

/// Call it before each call that enqueues or records a launch.
void note_launch_site() noexcept;

}  // namespace claro::layer
