#include "cli/replay/tolerance.h"

#include <CL/cl.h>

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "cli/command.h"
#include "cli/replay/option_text.h"
#include "support/split.h"
#include "support/text.h"

namespace claro::cli::replay {
namespace {

using capture::Argument, capture::Operation, capture::Unit;

/// That of the half_ functions. It stands in where the specification leaves the error open, as for the native_ ones.
constexpr double kLooseUlps = 8192;
/// Either device may fuse a product with a sum.
constexpr double kContractionUlps = 4;
/// For a kernel whose operations are not known.
constexpr double kUnknownUlps = 32;
/// GPUs interpolate between pixels with weights of 8 bits.
constexpr double kFilterError = 1.0 / 128;

struct Accuracy {
  double ulps;
  std::string_view names;
};

/// The full profile's. The last row has those with an absolute bound, or with none.
constexpr Accuracy kAccuracies[] = {{2, "cbrt log1p rsqrt degrees radians"},
                                    {3, "/ sqrt exp exp2 exp10 expm1 log log2 log10"},
                                    {4, "acos acosh asin asinh cos cosh cospi hypot sin sincos sinh sinpi"},
                                    {5, "acospi asinpi atan atanh atanpi tan tanh"},
                                    {6, "atan2 atan2pi tanpi"},
                                    {16, "erf erfc pow pown powr rootn tgamma"},
                                    {16, "cross distance dot length lgamma lgamma_r mix normalize smoothstep"}};

bool filters_linearly(const Launch& launch) {
  const auto is_linear = [](const Argument& argument) { return argument.sampler.filter == CL_FILTER_LINEAR; };
  const auto mentions_it = [](const Unit& unit) { return unit.text.find("CLK_FILTER_LINEAR") != Bytes::npos; };
  return std::ranges::count(launch.memories, capture::Memory::Kind::image, &capture::Memory::kind) != 0 &&
         (std::ranges::any_of(launch.arguments, is_linear) || std::ranges::any_of(launch.program.units, mentions_it));
}

bool is_built_with(const Launch& launch, bool (*has_option)(std::string_view)) {
  return has_option(launch.program.link_options.value_or("")) ||
         std::ranges::any_of(launch.program.units, has_option, &Unit::options);
}

double least_normal(Number real) { return real == Number::f16 ? 0x1p-14 : real == Number::f32 ? FLT_MIN : DBL_MIN; }

}  // namespace

double epsilon_of(Number real) {
  return real == Number::f16 ? 0x1p-10 : real == Number::f32 ? FLT_EPSILON : DBL_EPSILON;
}

bool Tolerance::allows(const View& view, Number number, Value left, Value right, Value largest) const {
  const Value gap = std::fabs(left - right), magnitude = std::max(std::fabs(left), std::fabs(right));
  if (!is_real(number)) return view.is_normalized && gap <= normalized_steps + of_largest * largest;
  const Value least = least_normal(number);
  if (allows_flushing && number != Number::f64 && magnitude < least && (left == 0 || right == 0)) return true;
  return gap <= std::max({relative_for(number) * std::max(magnitude, least), Value{absolute}, of_largest * largest});
}

Tolerance parse_tolerance(std::string_view text) {
  Tolerance tolerance{.is_final = true};
  for (const std::string_view term : split_at(text, ',')) {
    double amount = -1;
    const std::string_view unit(std::from_chars(term.data(), term.data() + term.size(), amount).ptr,
                                term.data() + term.size());
    if (!std::isfinite(amount) || amount < 0 || (!unit.empty() && unit != "ulp" && unit != "abs"))
      throw UsageError(
          cat("'", printable(term), "' is no tolerance; write 16ulp, 1e-5 for a relative one, or 1e-9abs"));
    if (unit == "abs") tolerance.absolute = amount;
    for (size_t index = 0; const Number real : {Number::f16, Number::f32, Number::f64}) {
      double& relative = tolerance.relative[index++];
      if (unit != "abs") relative = std::max(relative, unit == "ulp" ? amount * epsilon_of(real) : amount);
    }
    if (amount > 0) tolerance.normalized_steps = 1;
  }
  return tolerance;
}

double allowed_ulps(const Operation& operation, bool is_relaxed) {
  if (operation.real_bits == 0) return 0;
  for (const std::string_view prefix : {"native_", "half_", "fast_"})
    if (operation.name.starts_with(prefix)) return kLooseUlps;
  const bool is_basic = operation.name == "/" || operation.name == "sqrt";
  if (is_basic && operation.real_bits == 64 && !is_relaxed) return 0;
  for (const auto& [ulps, names] : kAccuracies)
    if (has_word(names, operation.name))
      return is_relaxed && !is_basic && operation.real_bits == 32 ? kLooseUlps : ulps;
  return 0;
}

bool is_built_relaxed(const Launch& launch) { return is_built_with(launch, has_relaxed_math); }
bool is_built_finite(const Launch& launch) { return is_built_with(launch, has_finite_math); }

Tolerance tolerance_for(const Launch& launch, const std::optional<std::string>& users) {
  if (users) return parse_tolerance(*users);
  const bool is_relaxed = is_built_relaxed(launch);
  // An error in a narrow type lasts in a wider one.
  double lasting = 0;
  const double each = launch.traits.operations ? kContractionUlps : is_relaxed ? 2 * kLooseUlps : kUnknownUlps;
  for (const Operation& operation : launch.traits.operations.value_or(std::vector<Operation>())) {
    const Number real = operation.real_bits == 16 ? Number::f16 : operation.real_bits == 32 ? Number::f32 : Number::f64;
    lasting += 2 * allowed_ulps(operation, is_relaxed) * epsilon_of(real);
  }
  return {.relative = {lasting + 2 * epsilon_of(Number::f16) + each * FLT_EPSILON, lasting + each * FLT_EPSILON,
                       lasting + each * DBL_EPSILON},
          .of_largest = filters_linearly(launch) ? kFilterError : 0,
          .normalized_steps = 1,
          .allows_flushing = true};
}

}  // namespace claro::cli::replay
