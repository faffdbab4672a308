#pragma once

// From the application's handles to the runtime's objects, and back.

#include <array>
#include <span>
#include <vector>

#include "rules/calls.h"
#include "runtime/context.h"

namespace claro::api {

inline bool is_ours(const runtime::Handle* handle) {
  return handle && handle->dispatch == runtime::Handle::dispatch_table;
}

/// In Kind's order.
inline constexpr std::array kObjectTypes{rules::ObjectType::platform,       rules::ObjectType::device,
                                         rules::ObjectType::context,        rules::ObjectType::queue,
                                         rules::ObjectType::memory,         rules::ObjectType::sampler,
                                         rules::ObjectType::program,        rules::ObjectType::kernel,
                                         rules::ObjectType::command_buffer, rules::ObjectType::event};

constexpr rules::ObjectType type_of(runtime::Kind kind) {
  return kObjectTypes[static_cast<size_t>(kind) - static_cast<size_t>(runtime::Kind::platform)];
}

constexpr runtime::Kind kind_of(rules::ObjectType type) {
  constexpr auto kKinds = [] {
    std::array<runtime::Kind, static_cast<size_t>(rules::ObjectType::event) + 1> kinds{};
    for (size_t index = 0; index < kObjectTypes.size(); ++index)
      kinds[static_cast<size_t>(kObjectTypes[index])] =
          static_cast<runtime::Kind>(index + static_cast<size_t>(runtime::Kind::platform));
    return kinds;
  }();
  return kKinds[static_cast<size_t>(type)];
}

/// Null if `handle` is not a live T.
template <class T>
T* try_unwrap(typename T::ApiHandle handle) {
  return is_ours(handle) && handle->kind == T::kKind ? static_cast<T*>(handle) : nullptr;
}

/// The call's check has found that `handle` is a live T.
template <class T>
T& unwrap(typename T::ApiHandle handle) {
  return *static_cast<T*>(handle);
}

template <class T>
const T& unwrap_any(const void* handle) {
  return *static_cast<const T*>(static_cast<const runtime::Handle*>(handle));
}

/// Gives the application a reference.
template <class T>
typename T::ApiHandle hand_out(const runtime::Ref<T>& object) {
  object->retain_for_api();
  return object->handle();
}

/// Null unless `handle` is a live object that has one.
const runtime::Context* context_of(const runtime::Handle* handle);
/// The listener of that context, if there is one.
runtime::ErrorListener listener_of(const runtime::Handle* handle);

/// The devices that a call names, each once, or `all` if it names none.
std::vector<runtime::Device*> select_devices(cl_uint count, const cl_device_id* list,
                                             std::span<runtime::Device* const> all = {});

/// A property list as the application passed it, with the zero that ends it. Empty for NULL.
template <class Property>
std::vector<Property> copy_properties(const Property* list) {
  if (!list) return {};
  const Property* end = list;
  while (*end != 0) end += 2;
  return {list, end + 1};
}

}  // namespace claro::api
