#pragma once

// Reads JSON into the structures of format.h, and parts of it back into text. RapidJSON does the parsing.

#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "trace/json_writer.h"

namespace claro::trace {

struct MalformedJson : std::runtime_error {
  explicit MalformedJson(size_t at = 0) : std::runtime_error("malformed JSON"), offset(at) {}

  size_t offset;  ///< where parsing stopped
};

/// A value, or the key that comes before one. The members of an object or a list follow it.
struct JsonToken {
  enum class Kind : uint8_t { word, text, object, list };  ///< a word is a number, true, false or null

  Kind kind;
  uint32_t tokens;  ///< with all that it holds
  std::string_view spelling;
};

/// A value within a JsonParser. Every function throws MalformedJson if the value is not of the kind it needs.
class Json {
 public:
  using enum JsonToken::Kind;

  explicit Json(const JsonToken& token) : token_(&token) {}

  [[nodiscard]] JsonToken::Kind kind() const { return token_->kind; }
  [[nodiscard]] bool is_null() const { return kind() == word && token_->spelling == "null"; }
  /// Of a word or, without its quotes and escapes, of a text.
  [[nodiscard]] std::string_view spelling(JsonToken::Kind needed = text) const { return require(needed).spelling; }
  /// Of a number of microseconds.
  [[nodiscard]] int64_t nanoseconds() const;
  /// On one line, however the source was laid out.
  void write(JsonWriter& out) const;

  /// Calls `visit(key, value)`.
  void for_each_member(const auto& visit) const {
    for (const JsonToken *key = &require(object) + 1, *end = token_ + token_->tokens; key < end;
         key += 1 + key[1].tokens)
      visit(key->spelling, Json(key[1]));
  }
  void for_each_element(const auto& visit) const {
    for (const JsonToken *each = &require(list) + 1, *end = token_ + token_->tokens; each < end; each += each->tokens)
      visit(Json(*each));
  }

  /// Members that a structure lacks are skipped, and those that the JSON lacks stay as they were.
  template <class T>
  void read(T& out) const {
    if constexpr (std::same_as<T, bool>) {
      out = spelling(word) == "true";
    } else if constexpr (std::is_arithmetic_v<T>) {
      if (!read_exactly(out)) out = whole_number<T>();
    } else if constexpr (std::same_as<T, std::string>) {
      out = spelling();
    } else if constexpr (JsonObject<T>) {
      for_each_member([&](std::string_view key, Json value) {
        T::members(out, [&](std::string_view name, auto& member) {
          if (name == key) value.read(member);
        });
      });
    } else if constexpr (requires { out.has_value(); }) {
      if (!is_null()) read(out.emplace());
    } else {
      for_each_element([&](Json element) { element.read(out.emplace_back()); });
    }
  }

  template <class T>
  [[nodiscard]] T as() const {
    T value{};
    read(value);
    return value;
  }

 private:
  [[nodiscard]] const JsonToken& require(JsonToken::Kind needed) const {
    if (kind() != needed) throw MalformedJson();
    return *token_;
  }
  bool read_exactly(auto& number) const {
    const std::string_view digits = spelling(word);
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  }
  /// Tools that keep every number as a double may write an integer as 1.8e18.
  template <class T>
  [[nodiscard]] T whole_number() const {
    using Limits = std::numeric_limits<T>;
    double number = 0;
    if (!read_exactly(number) || number != std::trunc(number) || number < static_cast<double>(Limits::lowest()) ||
        number >= static_cast<double>(Limits::max()))
      throw MalformedJson();
    return static_cast<T>(number);
  }

  const JsonToken* token_;
};

/// Holds one parsed value at a time.
class JsonParser {
 public:
  /// Parses the value at `text`, up to a zero byte at most, and moves `text` past it. It overwrites what it has read.
  /// The result points into that, and lasts until the next call.
  Json take(char*& text);
  /// Works on a copy.
  Json parse(std::string_view text);

 private:
  std::vector<JsonToken> tokens_;
  std::string copy_;
};

template <class T>
T from_json(std::string_view text) {
  return JsonParser().parse(text).as<T>();
}

}  // namespace claro::trace
