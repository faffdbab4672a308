#include "api/query.h"

namespace claro::api {

void* Reply::reserve(size_t bytes) {
  if (value_) rules::require(rules::query_fits(query_name, bytes, capacity_));
  if (size_out_) *size_out_ = bytes;
  return value_;
}

void Reply::put_bytes(const void* data, size_t bytes) {
  if (auto* target = static_cast<char*>(reserve(bytes))) std::copy_n(static_cast<const char*>(data), bytes, target);
}

void Reply::put(std::type_identity<Text>, std::string_view text) {
  if (auto* target = static_cast<char*>(reserve(text.size() + 1))) *std::ranges::copy(text, target).out = '\0';
}

std::vector<cl_device_id> handles_of(std::span<runtime::Device* const> devices) {
  return {devices.begin(), devices.end()};
}

}  // namespace claro::api
