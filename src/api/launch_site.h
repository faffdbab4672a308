#pragma once

#include <atomic>

#include "abi/launch_site.h"

namespace claro::api {

/// Where the calling thread's launch is enqueued, in terms that only the layer understands.
class LaunchSite {
 public:
  static void set_hooks(const abi::LaunchSiteHooks* hooks) noexcept { current_hooks_ = hooks; }

  /// Call it before each fault of the launch is reported.
  void announce() const {
    if (hooks_) hooks_->give_back(site_);
  }

 private:
  static constinit inline std::atomic<const abi::LaunchSiteHooks*> current_hooks_ = nullptr;

  const abi::LaunchSiteHooks* hooks_ = current_hooks_;
  const void* site_ = hooks_ ? hooks_->take() : nullptr;
};

}  // namespace claro::api
