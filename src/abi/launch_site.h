#pragma once

// How the layer learns where the host enqueued the launch in which `--check` found a fault.

namespace claro::abi {

struct LaunchSiteHooks {
  /// Runs inside the call that enqueues or records a checked launch, on its thread. The driver only keeps the result.
  const void* (*take)() noexcept;
  /// Gets that result back, just before this thread reports a fault of the launch or of a child.
  void (*give_back)(const void* site) noexcept;
};

/// The extension function that sets the hooks, which must outlive all launches.
inline constexpr const char* kLaunchSitesFunction = "clKeepLaunchSitesCLARO";
using LaunchSitesFunction = void (*)(const LaunchSiteHooks*) noexcept;

}  // namespace claro::abi
