#pragma once

// A compact binary encoding for plain data. A struct takes part by listing its members:
//   static auto fields(auto& self) { return std::tie(self.a, self.b); }
// The encoding has no field tags, so whatever outlives one build of Claro needs a version beside it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace claro {

using Bytes = std::string;

template <class T>
concept Record = requires(T& value) { T::fields(value); };
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Encoder {
 public:
  void put(const Scalar auto& value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }
  void put(const std::string& text) {
    put(uint64_t{text.size()});
    bytes_ += text;
  }
  template <Record T>
  void put(const T& record) {
    std::apply([this](const auto&... field) { (this->put(field), ...); }, T::fields(record));
  }
  template <class T, size_t Size>
  void put(const std::array<T, Size>& elements) {
    for (const T& element : elements) put(element);
  }
  template <class T>
  void put(const std::vector<T>& elements) {
    put(uint64_t{elements.size()});
    for (const T& element : elements) put(element);
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    put(maybe.has_value());
    if (maybe) put(*maybe);
  }
  template <class... Ts>
  void put(const std::variant<Ts...>& choice) {
    put(static_cast<uint8_t>(choice.index()));
    std::visit([this](const auto& value) { this->put(value); }, choice);
  }

  Bytes take() && { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

/// Reads what Encoder wrote. Each `get` returns false on input that is cut short or malformed.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  bool get(Scalar auto& value) {
    if (rest_.size() < sizeof value) return false;
    rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
    rest_.remove_prefix(sizeof value);
    return true;
  }
  bool get(bool& flag) {
    uint8_t byte = 0;
    if (!get(byte)) return false;
    flag = byte != 0;
    return byte <= 1;
  }
  bool get(std::string& text) {
    uint64_t size = 0;
    if (!get(size) || size > rest_.size()) return false;
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }
  template <Record T>
  bool get(T& record) {
    return std::apply([this](auto&... field) { return (this->get(field) && ...); }, T::fields(record));
  }
  template <class T, size_t Size>
  bool get(std::array<T, Size>& elements) {
    for (T& element : elements)
      if (!get(element)) return false;
    return true;
  }
  template <class T>
  bool get(std::vector<T>& elements) {
    uint64_t count = 0;
    if (!get(count) || count > rest_.size()) return false;
    elements.clear();
    while (elements.size() < count)
      if (!get(elements.emplace_back())) return false;
    return true;
  }
  template <class T>
  bool get(std::optional<T>& maybe) {
    bool present = false;
    maybe.reset();
    return get(present) && (!present || get(maybe.emplace()));
  }
  template <class... Ts>
  bool get(std::variant<Ts...>& choice) {
    uint8_t index = 0, candidate = 0;
    return get(index) && ((candidate++ == index && get(choice.template emplace<Ts>())) || ...);
  }

  [[nodiscard]] bool finished() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

template <class... Ts>
Bytes encode(const Ts&... values) {
  Encoder encoder;
  (encoder.put(values), ...);
  return std::move(encoder).take();
}

/// Empty unless `bytes` is exactly one encoded T.
template <class T>
std::optional<T> decode(std::string_view bytes) {
  Decoder decoder(bytes);
  T value{};
  if (!decoder.get(value) || !decoder.finished()) return std::nullopt;
  return value;
}

}  // namespace claro
