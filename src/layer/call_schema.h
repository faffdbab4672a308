#pragma once

// How a trace records and shows each parameter of each call. It follows from the parameter's type and name.

#include <algorithm>
#include <array>

#include "layer/call.h"

namespace claro::layer {

enum class Form : uint8_t {
  nothing,
  number,
  signed_number,
  boolean,
  address,
  constant,
  flags,
  status,  ///< the call's, whether it is the result or errcode_ret
  // For these, the trace also has what the parameter points to.
  handles,
  text,
  sizes,
  sync_points,
  properties,
  image_format,
  value,
  out_value,
  out_number,
  out_handle,
  out_handles,
};

inline constexpr uint8_t kNoParameter = 0xFF;

struct ParameterSchema {
  std::string_view name;
  Form form = Form::nothing;
  uint8_t bytes = 0;             ///< behind the pointer, or of each element
  uint8_t count = kNoParameter;  ///< the parameter that gives the number of elements
  std::string_view flag_prefix;
};

struct CallSchema {
  static constexpr size_t kMostParameters = 16;

  std::string_view name;
  Form result = Form::nothing;
  uint8_t size = 0;
  uint16_t read_before = 0, read_after = 0;  ///< a bit for each parameter whose pointee is recorded
  std::array<ParameterSchema, kMostParameters> parameters;

  /// Of the first of `names` that the call has.
  [[nodiscard]] constexpr uint8_t index_of(std::initializer_list<std::string_view> names) const {
    for (const std::string_view wanted : names)
      for (uint8_t index = 0; index < size; ++index)
        if (parameters[index].name == wanted) return index;
    return kNoParameter;
  }

  [[nodiscard]] constexpr uint8_t blocking_index() const {
    return index_of({"blocking_read", "blocking_write", "blocking_map", "blocking_copy"});
  }
};

namespace schema {

constexpr bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

constexpr ParameterSchema of_number(const CallSchema& call, std::string_view name) {
  const auto flags = [&](std::string_view prefix) {
    return ParameterSchema{.name = name, .form = Form::flags, .flag_prefix = prefix};
  };
  if (name == "device_type") return flags("CL_DEVICE_TYPE_");
  if (name == "properties") return flags("CL_QUEUE_");
  if (name == "map_flags" || (name == "flags" && call.name == "clEnqueueSVMMap")) return flags("CL_MAP_");
  if (name == "flags") return flags(call.name.starts_with("clEnqueue") ? "CL_MIGRATE_" : "CL_MEM_");
  if (name.starts_with("blocking_") || is_any(name, {"normalized_coords", "enable"})) return {name, Form::boolean};
  const bool named = is_any(name, {"param_name", "image_type", "addressing_mode", "filter_mode", "buffer_create_type"});
  return {name, named ? Form::constant : Form::number};
}

constexpr ParameterSchema of_untyped(const CallSchema& call, std::string_view name, bool input) {
  if (name == "param_value")
    return {name, input ? Form::value : Form::out_value, 1, call.index_of({"param_value_size"})};
  if (name == "buffer_create_info") return {name, Form::sizes, sizeof(cl_buffer_region)};
  const uint8_t size = call.index_of({"arg_size", "pattern_size", "spec_size"});
  if (is_any(name, {"arg_value", "pattern", "spec_value"}) && size != kNoParameter) return {name, Form::value, 1, size};
  return {name, Form::address};
}

/// `call` has the names of all its parameters already.
template <class T>
constexpr ParameterSchema of_parameter(const CallSchema& call, uint8_t index) {
  using Target = std::remove_pointer_t<T>;
  const std::string_view name = call.parameters[index].name;
  const auto previous = static_cast<uint8_t>(index - 1);
  if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? ParameterSchema{name, Form::signed_number} : of_number(call, name);
  } else if constexpr (HandleList<T>) {
    return {name, Form::handles, sizeof(void*), previous};
  } else if constexpr (Handle<Target>) {
    if (name == "event") return {name, Form::out_handle, sizeof(void*)};
    return {name, Form::out_handles, sizeof(void*), previous};
  } else if constexpr (std::is_void_v<Target>) {
    return of_untyped(call, name, std::is_const_v<Target>);
  } else if constexpr (std::is_same_v<T, const char*>) {
    return {name, Form::text};
  } else if constexpr (std::is_same_v<T, const cl_image_format*>) {
    return {name, Form::image_format, sizeof(cl_image_format)};
  } else if constexpr (std::is_integral_v<Target> && !std::is_const_v<Target>) {
    if (name == "binary_status") return {name, Form::address};
    return {name, name == "errcode_ret" ? Form::status : Form::out_number, sizeof(Target)};
  } else if constexpr (std::is_integral_v<Target>) {
    if (name.ends_with("properties") && !call.name.starts_with("clCreateSubDevices")) return {name, Form::properties};
    if (name == "sync_point_wait_list") return {name, Form::sync_points, sizeof(Target), previous};
    if (name.ends_with("origin") || name == "region") return {name, Form::sizes, 3 * sizeof(size_t)};
    const uint8_t count = call.index_of({"work_dim", "count", "num_svm_pointers"});
    return {name, count == kNoParameter ? Form::address : Form::sizes, sizeof(size_t), count};
  } else {
    return {name, Form::address};
  }
}

template <class Result, class... Parameters>
consteval CallSchema of_call(const CallInfo& info, Result (*)(Parameters...)) {
  CallSchema call{info.name,
                  std::is_void_v<Result>      ? Form::nothing
                  : std::is_pointer_v<Result> ? Form::address
                                              : Form::status,
                  sizeof...(Parameters)};
  std::string_view rest = info.parameters;
  for (uint8_t index = 0; index < call.size; ++index) {
    call.parameters[index].name = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), call.parameters[index].name.size() + 1));
  }
  [[maybe_unused]] uint8_t next = 0;
  ((call.parameters[next] = of_parameter<Parameters>(call, next), ++next), ...);
  for (uint8_t index = 0; index < call.size; ++index) {
    // A call may store its event in its own wait list.
    if (call.parameters[index].form == Form::handles) call.read_before |= 1 << index;
    if (call.parameters[index].form > Form::handles) call.read_after |= 1 << index;
  }
  return call;
}

}  // namespace schema

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wignored-attributes"

template <class Which>
inline constexpr CallSchema kSchemaOf = schema::of_call(Which::kInfo, typename Which::Function{});

/// Records name a call by its place here.
#define CLARO_CALL(name, parameters) &kSchemaOf<call::name>,
inline constexpr std::array kCallSchemas{
#include "rules/api_calls.def"
#include "rules/extension_calls.def"
};
#undef CLARO_CALL

#pragma GCC diagnostic pop

}  // namespace claro::layer
