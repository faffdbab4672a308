#pragma once

// Reads JSON in place and on demand. A report skips most of each event, and keeps parts of it as text.

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "trace/json_writer.h"

namespace claro::trace {

struct MalformedJson : std::runtime_error {
  MalformedJson() : std::runtime_error("malformed JSON") {}
};

/// One value, without space around it. Every function throws MalformedJson if the value is not of the kind it needs.
class Json {
 public:
  explicit Json(std::string_view source) : source_(source) {}

  [[nodiscard]] std::string_view source() const { return source_; }
  [[nodiscard]] bool is_text() const { return source_.starts_with('"'); }
  [[nodiscard]] std::string text() const;
  /// Of a number of microseconds.
  [[nodiscard]] int64_t nanoseconds() const;

  /// Calls `visit(key, value)`. Keys keep their escapes.
  void for_each_member(const auto& visit) const {
    for (std::string_view rest = inside('{', '}'); !rest.empty();) {
      const std::string_view key = take(rest, ':').inside('"', '"');
      visit(key, take(rest, ','));
    }
  }
  void for_each_element(const auto& visit) const {
    for (std::string_view rest = inside('[', ']'); !rest.empty();) visit(take(rest, ','));
  }

  /// Members that a structure lacks are skipped, and those that the JSON lacks stay as they were.
  template <class T>
  void read(T& out) const {
    if constexpr (std::same_as<T, bool>) {
      out = source_ == "true";
    } else if constexpr (std::is_arithmetic_v<T>) {
      const auto [end, error] = std::from_chars(source_.begin(), source_.end(), out);
      if (error != std::errc() || end != source_.end()) throw MalformedJson();
      if constexpr (std::is_floating_point_v<T>)
        if (!std::isfinite(out)) throw MalformedJson();
    } else if constexpr (std::same_as<T, std::string>) {
      out = text();
    } else if constexpr (JsonObject<T>) {
      for_each_member([&](std::string_view key, Json value) {
        T::members(out, [&](std::string_view name, auto& member) {
          if (name == key) value.read(member);
        });
      });
    } else if constexpr (requires { out.has_value(); }) {
      if (source_ != "null") read(out.emplace());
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
  [[nodiscard]] std::string_view inside(char open, char close) const {
    if (source_.size() < 2 || source_.front() != open || source_.back() != close) throw MalformedJson();
    return source_.substr(1, source_.size() - 2);
  }
  /// Removes one value from `rest`, with the `separator` that follows it.
  static Json take(std::string_view& rest, char separator);

  std::string_view source_;
};

}  // namespace claro::trace
