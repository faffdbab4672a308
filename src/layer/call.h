#pragma once

// Any call of the API as data, so that what holds for all calls is written once.

#include <CL/cl_icd.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "rules/calls.h"

namespace claro::layer {

using rules::ObjectType;

template <class T>
inline constexpr std::optional<ObjectType> kHandleType;
#define CLARO_HANDLE(Handle, type) \
  template <>                      \
  inline constexpr std::optional<ObjectType> kHandleType<Handle> = ObjectType::type
CLARO_HANDLE(cl_platform_id, platform);
CLARO_HANDLE(cl_device_id, device);
CLARO_HANDLE(cl_context, context);
CLARO_HANDLE(cl_command_queue, queue);
CLARO_HANDLE(cl_mem, memory);
CLARO_HANDLE(cl_sampler, sampler);
CLARO_HANDLE(cl_program, program);
CLARO_HANDLE(cl_kernel, kernel);
CLARO_HANDLE(cl_event, event);
#undef CLARO_HANDLE

template <class T>
concept Handle = kHandleType<T>.has_value();

/// A list of handles that a call reads. Its length is always the parameter before it.
template <class T>
concept HandleList = std::is_pointer_v<T> && std::is_const_v<std::remove_pointer_t<T>> &&
                     Handle<std::remove_const_t<std::remove_pointer_t<T>>>;

struct CallInfo {
  std::string_view name;
  std::string_view parameters;  ///< their names, with a space between
};

/// Of a member of cl_icd_dispatch.
template <auto Slot>
inline constexpr CallInfo kCallInfo;
#define CLARO_CALL(name, parameters) \
  template <>                        \
  inline constexpr CallInfo kCallInfo<&cl_icd_dispatch::name>{#name, parameters};
#include "layer/calls.def"
#undef CLARO_CALL

struct Argument {
  enum class Shape : uint8_t { number, signed_number, pointer, text, handle, handle_list };

  template <class T>
  static Argument of(T value) {
    if constexpr (std::is_integral_v<T>) {
      return {static_cast<uint64_t>(value), std::is_signed_v<T> ? Shape::signed_number : Shape::number};
    } else {
      const auto bits = reinterpret_cast<uint64_t>(value);
      if constexpr (Handle<T>) return {bits, Shape::handle, *kHandleType<T>};
      if constexpr (HandleList<T>) return {bits, Shape::handle_list, *kHandleType<std::decay_t<decltype(*value)>>};
      return {bits, std::is_same_v<T, const char*> ? Shape::text : Shape::pointer};
    }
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
  ObjectType type{};  ///< of a handle, or of the handles in a list
};

struct Call {
  CallInfo info;
  std::span<const Argument> arguments;

  [[nodiscard]] std::string_view name_of(size_t index) const {
    std::string_view rest = info.parameters;
    for (; index > 0; --index) rest.remove_prefix(rest.find(' ') + 1);
    return rest.substr(0, rest.find(' '));
  }

  [[nodiscard]] const Argument* find(std::string_view parameter) const {
    for (size_t index = 0; index < arguments.size(); ++index)
      if (name_of(index) == parameter) return &arguments[index];
    return nullptr;
  }

  /// Zero if the call has no such parameter, so that an older call reads like the newer one that extends it.
  template <class T = size_t>
  [[nodiscard]] T get(std::string_view parameter) const {
    const Argument* argument = find(parameter);
    return argument ? argument->as<T>() : T{};
  }
};

}  // namespace claro::layer
