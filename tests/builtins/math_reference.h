#pragma once

// The maths functions in long double, with the error that the specification allows, and inputs to try them on.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace claro::test {

struct MathFunction {
  const char* name;
  const char*
      call;  ///< OpenCL C, in terms of x, y and n, which is y as a saturated int; `whole` and `bits` take outputs
  double allowed_ulps;
  long double (*reference)(long double x, long double y);
  bool float_only = false;
};

std::span<const MathFunction> math_functions();

template <class Real>
struct MathInputs {
  std::vector<Real> x, y;
};

/// Every pair of special values, and then `random_count` pairs from several distributions.
template <class Real>
MathInputs<Real> math_inputs(size_t random_count, unsigned seed);

/// The distance in units in the last place. It is infinite for a wrong NaN, infinity or sign of zero.
template <class Real>
double ulp_error(Real actual, long double exact);

}  // namespace claro::test
