#pragma once

// An array of int that is passed as one of size_t has two numbers in its first element.

#include <span>

#include "rules/failure.h"

namespace claro::rules {

/// The fix for that mistake, if `sizes` looks like it.
std::optional<std::string> fix_for_ints(std::string_view parameter, std::span<const size_t> sizes);

/// For a range that looks like it, and that a driver may well launch.
Verdict range_is_meant(std::string_view kernel, std::span<const size_t> global);

}  // namespace claro::rules
