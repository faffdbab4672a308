#pragma once

// `claro run --nan`, for one launch.

#include "cli/capture/devices.h"

namespace claro::cli::capturing {

/// Adds to `verdict`. False if there is no use in looking at more launches of that kernel.
bool find_non_finite(const capture::EndedLaunch& ended, Devices& devices, capture::Verdict& verdict);

}  // namespace claro::cli::capturing
