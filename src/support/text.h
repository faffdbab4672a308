#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace claro {

namespace detail {
inline void append(std::string& out, std::string_view text) { out += text; }
inline void append(std::string& out, char character) { out += character; }
void append_number(std::string& out, long long number);
void append_number(std::string& out, unsigned long long number);
inline void append(std::string& out, std::signed_integral auto number) {
  append_number(out, static_cast<long long>(number));
}
inline void append(std::string& out, std::unsigned_integral auto number) {
  append_number(out, static_cast<unsigned long long>(number));
}
}  // namespace detail

/// Joins text and integers into one string.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string out;
  (detail::append(out, parts), ...);
  return out;
}

/// The elements of `range`, as `cat` writes them, with `separator` between.
template <class Range>
std::string join(const Range& range, std::string_view separator) {
  std::string out;
  std::string_view gap;
  for (const auto& element : range) {
    out += gap;
    detail::append(out, element);
    gap = separator;
  }
  return out;
}

/// "{8, 8, 1}".
template <class Range>
std::string braced(const Range& range) {
  return cat("{", join(range, ", "), "}");
}

/// "1 byte", "2 bytes". `many` is for a noun that does not just add an s.
inline std::string counted(uint64_t count, std::string_view one, std::string_view many = {}) {
  return cat(count, ' ', count == 1 || many.empty() ? one : many, count != 1 && many.empty() ? "s" : "");
}

/// Whether `word` is one of the space-separated words of `list`.
inline bool has_word(std::string_view list, std::string_view word) {
  return cat(' ', list, ' ').find(cat(' ', word, ' ')) != std::string::npos;
}

/// "0x1f".
std::string hex(uint64_t number);

/// Empty unless `text` is decimal digits and nothing else.
std::optional<uint64_t> parse_number(std::string_view text);

/// Changes ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

/// Writes control characters other than newline and tab as `\x1b`, so that they cannot steer a terminal.
std::string printable(std::string_view text);

/// As `printable`, with spaces for ASCII's control characters and no newline at the end.
std::string one_line(std::string_view text);

}  // namespace claro
