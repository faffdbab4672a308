#include "abi/printf_format.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <utility>

namespace claro::abi {
namespace {

constexpr std::string_view kSpecifiers = "diouxXfFeEgGaAcsp";
constexpr std::pair<std::string_view, unsigned> kLengthModifiers[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64},
                                                                      {"l", 64}, {"z", 64},  {"t", 64}};

bool take(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

std::string_view take_any_of(std::string_view& rest, std::string_view characters) {
  const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
  rest.remove_prefix(taken.size());
  return taken;
}

int take_number(std::string_view& rest) {
  int64_t number = 0;
  for (const char digit : take_any_of(rest, "0123456789"))
    number = std::min<int64_t>(number * 10 + (digit - '0'), INT_MAX);
  return static_cast<int>(number);
}

/// `rest` starts just after the percent sign.
std::optional<PrintfConversion> take_conversion(std::string_view& rest) {
  PrintfConversion conversion;
  conversion.flags = take_any_of(rest, "-+ #0");
  conversion.width = take_number(rest);
  if (take(rest, ".")) conversion.precision = take_number(rest);
  if (take(rest, "v")) take_number(rest);
  for (const auto& [modifier, bits] : kLengthModifiers) {
    if (!take(rest, modifier)) continue;
    conversion.integer_bits = bits;
    break;
  }
  if (rest.empty() || kSpecifiers.find(rest[0]) == std::string_view::npos) return std::nullopt;
  conversion.specifier = rest[0];
  rest.remove_prefix(1);
  return conversion;
}

}  // namespace

std::vector<PrintfPiece> parse_printf_format(std::string_view format) {
  std::vector<PrintfPiece> pieces;
  while (!format.empty()) {
    const std::string_view start = format;
    if (take(format, "%%")) {
      pieces.push_back({start.substr(1, 1)});
      continue;
    }
    std::optional<PrintfConversion> conversion;
    if (take(format, "%"))
      conversion = take_conversion(format);
    else
      format.remove_prefix(std::min(format.find('%'), format.size()));
    pieces.push_back({start.substr(0, start.size() - format.size()), conversion});
  }
  return pieces;
}

}  // namespace claro::abi
