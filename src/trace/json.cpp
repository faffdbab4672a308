#include <cmath>

#include "trace/json_reader.h"
#include "trace/json_writer.h"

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

void append_utf8(std::string& out, uint32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(tail == 0 ? code : (0xFF80 >> tail) | (code >> (6 * tail)));
  for (int left = tail - 1; left >= 0; --left) out += static_cast<char>(0x80 | ((code >> (6 * left)) & 0x3F));
}

uint32_t take_code_unit(std::string_view& rest) {
  uint32_t unit = 0;
  if (rest.size() < 4 || std::from_chars(rest.begin(), rest.begin() + 4, unit, 16).ptr != rest.begin() + 4)
    throw MalformedJson();
  rest.remove_prefix(4);
  return unit;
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

std::string Json::text() const {
  std::string out;
  for (std::string_view rest = inside('"', '"');;) {
    const size_t escape = rest.find('\\');
    out += rest.substr(0, escape);
    if (escape == std::string_view::npos) return out;
    if (escape + 1 == rest.size()) throw MalformedJson();
    const char letter = rest[escape + 1];
    rest.remove_prefix(escape + 2);
    if (letter != 'u') {
      const size_t control = std::string_view("bfnrt").find(letter);
      out += control == std::string_view::npos ? letter : "\b\f\n\r\t"[control];
      continue;
    }
    uint32_t code = take_code_unit(rest);
    if ((code & 0xFC00) == 0xD800 && rest.starts_with("\\u")) {
      rest.remove_prefix(2);
      code = 0x10000 + ((code & 0x3FF) << 10) + (take_code_unit(rest) & 0x3FF);
    }
    append_utf8(out, code);
  }
}

int64_t Json::nanoseconds() const {
  constexpr double kLatest = 1e15;  // decades, and far from where sums of times overflow
  const auto microseconds = as<double>();
  if (!(std::abs(microseconds) < kLatest)) throw MalformedJson();
  return std::llround(microseconds * 1000);
}

Json Json::take(std::string_view& rest, char separator) {
  const char *at = rest.begin(), *const end = rest.end();
  int depth = 0;
  for (; at < end && (depth > 0 || *at != separator); ++at) {
    if (*at == '"') {
      for (++at; at < end && *at != '"'; ++at) at += *at == '\\' && at + 1 < end;
      if (at == end) throw MalformedJson();
    } else {
      depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
  }
  std::string_view value(rest.begin(), at);
  rest = {at + (at < end), end};
  while (value.starts_with(' ')) value.remove_prefix(1);
  while (value.ends_with(' ')) value.remove_suffix(1);
  if (depth != 0 || value.empty()) throw MalformedJson();
  return Json(value);
}

}  // namespace claro::trace
