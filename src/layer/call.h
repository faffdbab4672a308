#pragma once

// Any call of the API as data, so that what holds for all calls is written once.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "rules/api_calls.h"

namespace claro::layer {

namespace call = rules::call;
using rules::CallInfo, rules::Dispatch, rules::Handle, rules::kHandleType, rules::ObjectType;

/// A list of handles that a call reads. Its length is always the parameter before it.
template <class T>
concept HandleList = std::is_pointer_v<T> && std::is_const_v<std::remove_pointer_t<T>> &&
                     Handle<std::remove_const_t<std::remove_pointer_t<T>>>;

struct Argument {
  enum class Shape : uint8_t { number, signed_number, pointer, text };

  template <class T>
  static Argument of(T value) {
    if constexpr (std::is_integral_v<T>)
      return {static_cast<uint64_t>(value), std::is_signed_v<T> ? Shape::signed_number : Shape::number};
    else
      return {reinterpret_cast<uint64_t>(value), std::is_same_v<T, const char*> ? Shape::text : Shape::pointer};
  }

  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_pointer_v<T>)
      return reinterpret_cast<T>(bits);
    else
      return static_cast<T>(bits);
  }

  uint64_t bits = 0;
  Shape shape = Shape::number;
};

struct Call {
  CallInfo info;
  std::span<const Argument> arguments;

  [[nodiscard]] std::string_view name_of(size_t index) const {
    std::string_view rest = info.parameters;
    for (; index > 0; --index) rest.remove_prefix(rest.find(' ') + 1);
    return rest.substr(0, rest.find(' '));
  }
};

}  // namespace claro::layer
