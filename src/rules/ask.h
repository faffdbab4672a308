#pragma once

// Questions through the clGet*Info calls. An answer that the driver will not give is empty.

#include <CL/cl.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace claro::rules {

/// `ask<cl_uint>(api.clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID)`.
template <class T>
std::optional<T> ask(auto query, auto... subject) {
  T value{};
  if (!query || query(subject..., sizeof(T), &value, nullptr) != CL_SUCCESS)
    return std::nullopt;  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class T>
std::vector<T> ask_list(auto query, auto... subject) {
  size_t bytes = 0;
  if (!query || query(subject..., 0, nullptr, &bytes) != CL_SUCCESS || bytes == 0) return {};
  std::vector<T> list(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return query(subject..., std::span(list).size_bytes(), list.data(), nullptr) == CL_SUCCESS ? list : std::vector<T>();
}

std::string ask_text(auto query, auto... subject) {
  const std::vector<char> text = ask_list<char>(query, subject...);
  return {text.begin(), std::ranges::find(text, '\0')};
}

}  // namespace claro::rules
