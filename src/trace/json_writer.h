#pragma once

// Writes JSON straight into a buffer, since a trace has millions of events and its writer competes with the program.

#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace claro::trace {

/// A structure that names its members: `static void members(auto& self, auto visit)` calls `visit(key, member)`.
template <class T>
concept JsonObject = requires(T& object) { T::members(object, [](std::string_view, auto&) {}); };

class JsonWriter {
 public:
  /// What is JSON already.
  [[gnu::always_inline]] JsonWriter& raw(std::string_view json) {
    std::memcpy(room(json.size()), json.data(), json.size());
    size_ += json.size();
    return *this;
  }
  /// Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& text(std::string_view text);
  /// "0x1f", or null.
  JsonWriter& address(uint64_t bits) { return bits == 0 ? raw("null") : raw("\"0x").digits<16>(bits).raw("\""); }
  /// The unit of the trace-event format, without loss.
  JsonWriter& microseconds(int64_t nanoseconds);

  template <class T>
  JsonWriter& value(const T& value) {
    if constexpr (std::same_as<T, bool>) {
      return raw(value ? "true" : "false");
    } else if constexpr (std::integral<T>) {
      return digits(value);
    } else if constexpr (std::floating_point<T>) {
      return real(value);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      return text(value);
    } else if constexpr (JsonObject<T>) {
      raw("{");
      T::members(value, [this](std::string_view key, const auto& each) { this->member(key, each); });
      return raw("}");
    } else {
      raw("[");
      for (const auto& element : value) separate().value(element);
      return raw("]");
    }
  }

  /// A comma, unless a list or an object has just begun.
  JsonWriter& separate() { return buffer_[size_ - 1] == '{' || buffer_[size_ - 1] == '[' ? *this : raw(","); }
  /// `name` needs no escapes.
  [[gnu::always_inline]] JsonWriter& key(std::string_view name) { return separate().raw("\"").raw(name).raw("\":"); }
  JsonWriter& member(std::string_view name, const auto& content) { return key(name).value(content); }
  template <class T>
  JsonWriter& member(std::string_view name, const std::optional<T>& content) {
    return content ? member(name, *content) : *this;
  }

  [[nodiscard]] std::string_view view() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  static constexpr size_t kLongestNumber = 32;

  char* room(size_t bytes) {
    if (buffer_.size() - size_ < bytes) [[unlikely]]
      grow(bytes);
    return buffer_.data() + size_;
  }
  template <int Base = 10>
  JsonWriter& digits(std::integral auto number) {
    char* start = room(kLongestNumber);
    size_ += std::to_chars(start, start + kLongestNumber, number, Base).ptr - start;
    return *this;
  }
  [[gnu::cold]] void grow(size_t bytes);
  JsonWriter& real(double number);

  std::string buffer_;
  size_t size_ = 0;
};

std::string to_json(const auto& value) { return std::string(JsonWriter().value(value).view()); }

}  // namespace claro::trace
