#pragma once

// How the layer hears from Claro's driver why it refused a call. The two may be of different releases, so only C types
// pass between them.

namespace claro::rules {

/// Whose call was refused. The context's callback hears only of the application's.
enum class Caller : int { application, tool };

/// Runs inside the call, on its thread. While there is one, the driver leaves printing to it.
using RefusalListener = Caller (*)(const char* call, const char* rule, const char* what, const char* fix) noexcept;

/// The `call` of what was refused to a kernel. No call of the host fails for it, and the listener may run on any
/// thread.
inline constexpr const char* kKernelSideCall = "enqueue_kernel";

/// The `call` of what `--check` cannot look at. Only `what` is set.
inline constexpr const char* kUncheckedCall = "unchecked";

/// The extension function that sets the listener.
inline constexpr const char* kListenFunction = "clListenToRefusalsCLARO";
using ListenFunction = void (*)(RefusalListener) noexcept;

}  // namespace claro::rules
