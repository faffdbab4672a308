#include "support/imposed_limits.h"

#include <cstdlib>
#include <string_view>

#include "support/arithmetic.h"
#include "support/text.h"

namespace claro {
namespace {

/// Its numbers each end in a comma. It is not for users.
constexpr const char* kVariable = "CLARO_RUN_LIMITS";

std::optional<ImposedLimits> read_limits() {
  const char* text = std::getenv(kVariable);
  if (!text) return std::nullopt;
  std::string_view rest = text;
  const auto read = [&](uint64_t& limit) {
    const size_t end = rest.find(',');
    limit = end == std::string_view::npos ? 0 : parse_number(rest.substr(0, end)).value_or(0);
    rest.remove_prefix(end + 1);
    return limit != 0;
  };
  ImposedLimits limits;
  if (!std::apply([&](auto&... each) { return (read(each) && ...); }, ImposedLimits::fields(limits)))
    return std::nullopt;
  return limits;
}

}  // namespace

ImposedLimits ImposedLimits::full_profile() {
  return {.local_bytes = 32 * kKiB,
          .constant_bytes = 64 * kKiB,
          .constant_arguments = 8,
          .parameter_bytes = 1024,
          .printf_bytes = kMiB};
}

ImposedLimits ImposedLimits::embedded_profile() {
  return {.local_bytes = kKiB,
          .constant_bytes = kKiB,
          .constant_arguments = 4,
          .parameter_bytes = 256,
          .printf_bytes = kKiB};
}

void impose_limits(const ImposedLimits& limits) {
  const std::string text =
      std::apply([](auto... each) { return cat(cat(each, ',')...); }, ImposedLimits::fields(limits));
  setenv(kVariable, text.c_str(), 1);
}

const std::optional<ImposedLimits>& imposed_limits() {
  static const std::optional<ImposedLimits> limits = read_limits();
  return limits;
}

}  // namespace claro
