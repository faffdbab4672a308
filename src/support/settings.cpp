#include "support/settings.h"

#include <algorithm>
#include <cstdlib>

#include "support/text.h"

namespace claro::settings {
namespace {

std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::optional<uint64_t> parse(const Number& setting) {
  const std::optional<uint64_t> value = parse_number(variable(setting.name));
  return value && *value >= setting.least && *value <= setting.most ? value : std::nullopt;
}

}  // namespace

uint64_t Number::get() const { return parse(*this).value_or(fallback); }

std::optional<std::string> Text::get() const {
  const std::string_view value = variable(name);
  if (value.empty() || (!choices.empty() && std::ranges::count(choices, value) == 0)) return std::nullopt;
  return std::string(value);
}

std::vector<std::string> problems() {
  std::vector<std::string> found;
  const auto ignored = [&](const Setting& setting, const std::string& wanted) {
    if (const std::string_view value = variable(setting.name); !value.empty())
      found.push_back(cat(setting.name, "=", value, " is ignored: it must be ", wanted));
  };
  for (const Number* setting : kNumbers)
    if (!parse(*setting)) ignored(*setting, cat("a whole number from ", setting->least, " to ", setting->most));
  for (const Text* setting : kTexts)
    if (!setting->get()) ignored(*setting, cat("one of ", join(setting->choices, ", ")));
  return found;
}

std::optional<std::string> cache_folder() {
  if (auto chosen = kCacheDir.get()) return chosen;
  if (const auto base = variable("XDG_CACHE_HOME"); base.starts_with('/')) return cat(base, "/claro");
  if (const auto home = variable("HOME"); home.starts_with('/')) return cat(home, "/.cache/claro");
  return std::nullopt;
}

}  // namespace claro::settings
