#include "trace/json_writer.h"

#include <cmath>

namespace claro::trace {
namespace {

/// Of the character of several bytes at the start of `text`; 0 if that is not UTF-8.
size_t character_bytes(std::string_view text) {
  const auto byte = [&](size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0; };
  const int first = byte(0), second = byte(1);
  const size_t bytes = first < 0xC2 || first > 0xF4 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  for (size_t at = 1; at < bytes; ++at)
    if ((byte(at) & 0xC0) != 0x80) return 0;
  const bool out_of_range = (first == 0xE0 && second < 0xA0) || (first == 0xED && second > 0x9F) ||
                            (first == 0xF0 && second < 0x90) || (first == 0xF4 && second > 0x8F);
  return out_of_range ? 0 : bytes;
}

}  // namespace

void JsonWriter::grow(size_t bytes) { buffer_.resize(2 * (size_ + bytes)); }

JsonWriter& JsonWriter::text(std::string_view text) {
  constexpr size_t kLongestEscape = 6;
  char* const start = room(kLongestEscape * text.size() + 2);
  char* out = start;
  const auto put = [&](std::string_view part) { out += part.copy(out, part.size()); };
  *out++ = '"';
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= 0x80) {
      const size_t bytes = character_bytes(text.substr(at));
      put(bytes == 0 ? "\\ufffd" : text.substr(at, bytes));
      if (bytes != 0) at += bytes - 1;
    } else if (byte < ' ') {
      put(byte < 16 ? "\\u000" : "\\u001");
      *out++ = "0123456789abcdef"[byte % 16];
    } else {
      if (byte == '"' || byte == '\\') *out++ = '\\';
      *out++ = text[at];
    }
  }
  *out++ = '"';
  size_ += out - start;
  return *this;
}

JsonWriter& JsonWriter::microseconds(int64_t nanoseconds) {
  if (nanoseconds < 0) raw("-");
  const uint64_t size = nanoseconds < 0 ? -static_cast<uint64_t>(nanoseconds) : nanoseconds;
  const auto digit = [&](uint64_t place) { return static_cast<char>('0' + size / place % 10); };
  const char fraction[] = {'.', digit(100), digit(10), digit(1)};
  return digits(size / 1000).raw({fraction, sizeof fraction});
}

JsonWriter& JsonWriter::real(double number) {
  if (!std::isfinite(number)) return raw("null");
  if (std::abs(number) < 1e18 && number == std::trunc(number)) return digits(static_cast<int64_t>(number));
  char* start = room(kLongestNumber);
  size_ += std::to_chars(start, start + kLongestNumber, number).ptr - start;
  return *this;
}

}  // namespace claro::trace
