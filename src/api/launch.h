#pragma once

#include "abi/launch_observer.h"

namespace claro::api {

/// An abi::ObserveFunction.
void observe_launches(abi::LaunchObserver observer) noexcept;

}  // namespace claro::api
