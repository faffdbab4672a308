#pragma once

// `claro run --compare`, for one launch.

#include "cli/capture/devices.h"

namespace claro::cli::capturing {

/// Adds to `verdict`. False if there is no use in comparing more launches of that kernel.
bool compare(const capture::EndedLaunch& ended, const std::optional<std::string>& users_tolerance, Devices& devices,
             capture::Verdict& verdict);

}  // namespace claro::cli::capturing
