#include "cli/replay/source_variants.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <map>

#include "cli/replay/option_text.h"
#include "cli/replay/tolerance.h"
#include "support/text.h"

namespace claro::cli::replay {
namespace {

using capture::Unit;
/// The body of a macro that takes the place of each function, which it may call.
using Macros = std::map<std::string, std::string, std::less<>>;

constexpr std::string_view kPrefix = "claro_other_";

/// The sum loses low bits, which makes an error that differs from one result to the next.
constexpr std::string_view kErring =
    "#define CLARO_ERR(call, ulps, floor) ({ __typeof__(call) r_ = (call); "
    "volatile __typeof__(r_) sum_ = r_ + r_ * (ulps); "
    "(sum_ - r_ * (ulps)) + (r_ + (floor)) * ((ulps) * (sizeof(r_) == 8 * vec_step(r_) ? 0x1p-53f : 0x1p-24f)); })\n";

/// Names are replaced, not defined, since some drivers' built-ins are macros already.
std::string with_macros(std::string_view source, std::string_view preamble, const Macros& macros) {
  std::string text(preamble);
  for (const auto& [name, body] : macros) text += cat("#define ", kPrefix, name, body, '\n');
  text += "#line 1\n";
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  while (!source.empty()) {
    const auto length = std::ranges::find_if_not(source, is_letter) - source.begin();
    const std::string_view word = source.substr(0, std::max<ptrdiff_t>(length, 1));
    if (macros.contains(word)) text += kPrefix;
    text += word;
    source.remove_prefix(word.size());
  }
  return text;
}

std::optional<Launch> with_changed_sources(Launch launch, const auto& change) {
  if (std::ranges::count(launch.program.units, Unit::Form::source, &Unit::form) == 0) return std::nullopt;
  for (Unit& unit : launch.program.units)
    if (unit.form == Unit::Form::source) change(unit);
  return launch;
}

}  // namespace

std::optional<Launch> with_strict_arithmetic(const Launch& launch) {
  return with_changed_sources(launch, [](Unit& unit) {
    unit.text = with_macros(unit.text, "#pragma OPENCL FP_CONTRACT OFF\n", {{"mad", "(a, b, c) ((a) * (b) + (c))"}});
    unit.options = strict_options(unit.options);
  });
}

std::optional<Launch> with_erring_builtins(const Launch& launch, bool is_upwards) {
  constexpr double kLooseUlps = 1024;
  Macros macros;
  for (const capture::Operation& operation : launch.traits.operations.value_or(std::vector<capture::Operation>())) {
    const double ulps = allowed_ulps(operation, is_built_relaxed(launch));
    if (ulps == 0 || operation.name == "/") continue;
    // The loose forms of these have an absolute error, which stays where their results are near 0.
    const std::string family = operation.name.substr(operation.name.find('_') + 1);
    const bool has_floor = ulps > kLooseUlps && has_word("sin cos sincos tan log log2 log10", family);
    // The comparison allows a multiple of what this does.
    const auto amount = std::bit_ceil(static_cast<uint32_t>(ulps > kLooseUlps ? ulps / 8 : ulps));
    macros[operation.name] = cat("(...) CLARO_ERR(", operation.name, "(__VA_ARGS__), ", is_upwards ? "" : "-",
                                 is_upwards ? amount : 2 * amount, ".0f, ", has_floor ? "1.0f" : "0.0f", ')');
  }
  if (macros.empty()) return std::nullopt;
  return with_changed_sources(launch, [&](Unit& unit) { unit.text = with_macros(unit.text, kErring, macros); });
}

}  // namespace claro::cli::replay
