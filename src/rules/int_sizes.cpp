#include "rules/int_sizes.h"

#include "rules/calls.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::rules {

std::optional<std::string> fix_for_ints(std::string_view parameter, std::span<const size_t> sizes) {
  constexpr size_t kLargestLikely = size_t{1} << 24;
  if (sizes.empty()) return std::nullopt;
  const size_t low = static_cast<uint32_t>(sizes[0]), high = sizes[0] >> 32;
  if (low == 0 || high == 0 || high > kLargestLikely) return std::nullopt;
  return cat("pass the sizes as arrays of size_t, and not of int: ", parameter, "[0] reads as the two 32-bit numbers ",
             low, " and ", high);
}

Verdict range_is_meant(std::string_view kernel, std::span<const size_t> global) {
  // One dimension has to hold all of a large problem.
  constexpr size_t kLongestLikelyRow = size_t{1} << 36;
  std::optional<std::string> fix = fix_for_ints("global_work_size", global);
  if (!fix || (global.size() == 1 && global[0] < kLongestLikelyRow)) return std::nullopt;
  const std::string what = cat("kernel '", kernel, "': global_work_size is ", braced(global));
  if (volume(global) == 0) return Failure{"range-empty", what, std::move(*fix)};
  return Failure{"launch-too-large", what, std::move(*fix)};
}

}  // namespace claro::rules
