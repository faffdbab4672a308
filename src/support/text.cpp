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

std::string printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto byte = [&](size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
  const auto starts_c1_control = [&](size_t at) { return byte(at) == 0xc2 && (byte(at + 1) & 0xe0) == 0x80; };
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const unsigned value = byte(at);
    const bool c0_control = (value < ' ' && value != '\n' && value != '\t') || value == 0x7f;
    if (c0_control || starts_c1_control(at) || (at > 0 && starts_c1_control(at - 1)))
      out += cat("\\x", kDigits[value >> 4], kDigits[value & 15]);
    else
      out += text[at];
  }
  return out;
}

std::string one_line(std::string_view text) {
  std::string line(text.substr(0, text.find_last_not_of("\r\n") + 1));
  for (char& character : line)
    if (static_cast<unsigned char>(character) < ' ' || character == '\x7f') character = ' ';
  return printable(line);
}

}  // namespace claro
