#pragma once

// How far two results may lie apart and still be the same.

#include "cli/replay/views.h"

namespace claro::cli::replay {

struct Tolerance {
  std::array<double, 3> relative{};  ///< for half, float and double
  double absolute = 0;
  double of_largest = 0;  ///< a share of the largest magnitude in the same argument
  uint32_t normalized_steps = 0;
  bool allows_flushing = false;  ///< of subnormal halves and floats
  bool is_final = false;         ///< nothing beyond it is excused

  [[nodiscard]] double relative_for(Number real) const {
    return relative[static_cast<size_t>(real) - static_cast<size_t>(Number::f16)];
  }
  /// For two finite numbers in an argument whose largest is `largest`.
  [[nodiscard]] bool allows(const View& view, Number number, Value left, Value right, Value largest) const;
};

/// "16ulp", "1e-5", "1e-9abs", or several with commas between. Throws UsageError.
Tolerance parse_tolerance(std::string_view text);

/// The user's, or else what the specification allows two devices for the kernel's operations.
Tolerance tolerance_for(const Launch& launch, const std::optional<std::string>& users);

/// The error that one device may have in the operation. 0 if it is exact or correctly rounded.
double allowed_ulps(const capture::Operation& operation, bool is_relaxed);

bool is_built_relaxed(const Launch& launch);
/// On the promise that there are no NaNs or infinities.
bool is_built_finite(const Launch& launch);

/// The distance from 1 to the next number of a floating-point type.
double epsilon_of(Number real);

}  // namespace claro::cli::replay
