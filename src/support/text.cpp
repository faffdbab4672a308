#include "support/text.h"

#include <array>
#include <charconv>

namespace claro {

void detail::append_number(std::string& out, long long number) { out += std::to_string(number); }
void detail::append_number(std::string& out, unsigned long long number) { out += std::to_string(number); }

std::string hex(uint64_t number) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.begin(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
}

std::optional<uint64_t> parse_number(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return lowered;
}

}  // namespace claro
