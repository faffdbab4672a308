#include "abi/foreign_options.h"

#include <algorithm>

namespace claro::abi {
namespace {

using enum ForeignOption::Form;

// clang-format off
constexpr ForeignOption kOptions[] = {
    // Those of C compilers that change what a program means.
    {"-ffast-math", word, "-cl-fast-relaxed-math"}, {"-Ofast", word, "-cl-fast-relaxed-math"},
    {"-ffinite-math-only", word, "-cl-finite-math-only"}, {"-cl-no-signed-zeroes", word, "-cl-no-signed-zeros"},
    {"-ffp-contract=off", word, "-ffp-contract=off"}, {"-ffp-contract=on", word, "-ffp-contract=on"},
    {"-ffp-contract=fast", word, "-ffp-contract=fast"}, {"-fwrapv", word, "-fwrapv"},
    {"-fno-strict-overflow", word, "-fwrapv"},
    // Those that do not.
    {"-fno-strict-aliasing"}, {"-fstrict-aliasing"}, {"-fno-fast-math"}, {"-fno-math-errno"}, {"-fsigned-char"},
    {"-fno-builtin"}, {"-funroll-loops"}, {"-fno-unroll-loops"}, {"-finline-functions"}, {"-fno-inline"},
    {"-fno-inline-functions"}, {"-fvectorize"}, {"-fno-vectorize"}, {"-fslp-vectorize"}, {"-fno-slp-vectorize"},
    {"-fomit-frame-pointer"}, {"-fno-omit-frame-pointer"}, {"-fno-exceptions"}, {"-fno-rtti"}, {"-pedantic"},
    {"-O"}, {"-O4"}, {"-O5"}, {"-Os"}, {"-Oz"}, {"-g0"}, {"-g1"}, {"-g2"}, {"-g3"}, {"-gline-tables-only"},
    {"-fcolor-diagnostics"}, {"-fno-color-diagnostics"}, {"-fdiagnostics-", prefix}, {"-ferror-limit=", prefix},
    {"-mllvm", with_value},
    // AMD's, Apple's and Intel's.
    {"-fbin-", prefix}, {"-fno-bin-", prefix}, {"-save-temps", prefix}, {"-legacy"}, {"-mcumode"},
    {"-mwavefrontsize64"}, {"-mno-wavefrontsize64"},
    {"-cl-auto-vectorize-enable"}, {"-cl-auto-vectorize-disable"}, {"-auto-vectorize-enable"},
    {"-auto-vectorize-disable"},
    {"-cl-intel-", prefix}, {"-profiling"}, {"-s", with_value},
};
// clang-format on

}  // namespace

const ForeignOption* find_foreign_option(std::string_view text) {
  const auto* found = std::ranges::find_if(kOptions, [&](const ForeignOption& option) {
    return option.form == prefix ? text.starts_with(option.name) : text == option.name;
  });
  return found != std::end(kOptions) ? found : nullptr;
}

}  // namespace claro::abi
