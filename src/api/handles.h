#pragma once

// From the application's handles to the runtime's objects, and back.

#include <span>
#include <vector>

#include "rules/calls.h"
#include "runtime/context.h"

namespace claro::api {

/// Throws the failure, if there is one.
inline void require(rules::Verdict&& verdict) {
  if (verdict) [[unlikely]]
    throw std::move(*verdict);
}

inline bool is_ours(const runtime::Handle* handle) {
  return handle && handle->dispatch == runtime::Handle::dispatch_table;
}

rules::ObjectType type_of(runtime::Kind kind);
rules::HandleFacts facts_of(const runtime::Handle* handle);

/// Null if `handle` is not a live T.
template <class T>
T* try_unwrap(typename T::ApiHandle handle) {
  return is_ours(handle) && handle->kind == T::kKind ? static_cast<T*>(handle) : nullptr;
}

template <class T>
T& unwrap(typename T::ApiHandle handle) {
  if (T* object = try_unwrap<T>(handle)) [[likely]]
    return *object;
  throw rules::invalid_handle(type_of(T::kKind), facts_of(handle));
}

/// Gives the application a reference.
template <class T>
typename T::ApiHandle hand_out(const runtime::Ref<T>& object) {
  object->retain_for_api();
  return object->handle();
}

/// The listener of the context that `handle` belongs to; none if it is not a live object.
runtime::ErrorListener listener_of(const runtime::Handle* handle);

/// `handle` must be one of `devices`, which are those of an `owner`.
runtime::Device& unwrap_listed(cl_device_id handle, std::span<runtime::Device* const> devices, rules::ObjectType owner);

/// The devices that a call names, or all of `devices` if it names none.
std::vector<runtime::Device*> select_devices(cl_uint count, const cl_device_id* list,
                                             std::span<runtime::Device* const> devices, rules::ObjectType owner);

/// A property list as the application passed it, with the zero that ends it. Empty for NULL.
template <class Property>
std::vector<Property> copy_properties(const Property* list) {
  if (!list) return {};
  const Property* end = list;
  while (*end != 0) end += 2;
  return {list, end + 1};
}

/// Without the zero.
template <class Property>
std::span<const Property> names_and_values(const std::vector<Property>& list) {
  return std::span(list).first(list.size() / 2 * 2);
}

}  // namespace claro::api
