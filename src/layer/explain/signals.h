#pragma once

// Lets the layer see faults before the program's own handlers do.

#include <csignal>

namespace claro::layer {

/// Runs in the signal handler, for a signal that `instruction` has caused. True if that was the layer's own doing and
/// is dealt with; otherwise the signal goes on to the handler that was there.
using SignalListener = bool (*)(const siginfo_t& info, const void* instruction);

/// A signal's first listener installs the handler. False if the program ignores the signal, or has since put its own
/// handler first.
bool listen_for(int signal, SignalListener listener);

/// Whether the layer would be the first to get `signal` now, if this thread caused it.
bool is_heard_first(int signal);

}  // namespace claro::layer
