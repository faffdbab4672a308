#pragma once

// Reduces an angle of any size to the nearest multiple of pi / 2. The angle is positive and at least 2^17.

#include "builtins/overloads.h"

/// The low bits of that multiple.
DECLARE_SLOW_PATH(int, huge_angle_quadrant, double angle);
/// The angle less that multiple; NaN for infinity.
DECLARE_SLOW_PATH(double, huge_angle_rest, double angle);
