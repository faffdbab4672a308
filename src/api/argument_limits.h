#pragma once

#include "runtime/kernel.h"

namespace claro::api {

/// The CPU has room for any arguments, so this holds a launch to the limits of `claro run --limits` alone. Throws a
/// rules::Failure.
void require_imposed_limits(const runtime::Kernel& kernel, const runtime::Device& device);

}  // namespace claro::api
