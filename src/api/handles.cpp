#include "api/handles.h"

#include "runtime/image.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"

namespace claro::api {
namespace {

using runtime::Kind;

template <class T>
const T& as(const runtime::Handle* handle) {
  return *static_cast<const T*>(handle);
}

const runtime::Context* context_of(const runtime::Handle* handle) {
  switch (is_ours(handle) ? handle->kind : Kind::destroyed) {
    case Kind::context:
      return &as<runtime::Context>(handle);
    case Kind::queue:
      return &as<runtime::Queue>(handle).context();
    case Kind::buffer:
      return &as<runtime::Buffer>(handle).context();
    case Kind::sampler:
      return &as<runtime::Sampler>(handle).context();
    case Kind::program:
      return &as<runtime::Program>(handle).context();
    case Kind::kernel:
      return &as<runtime::Kernel>(handle).context();
    case Kind::event:
      return &as<runtime::Event>(handle).context();
    default:
      return nullptr;
  }
}

}  // namespace

rules::ObjectType type_of(Kind kind) {
  using enum rules::ObjectType;
  // In Kind's order.
  constexpr std::array kTypes{platform, device, context, queue, memory, sampler, program, kernel, event};
  return kTypes[static_cast<size_t>(kind) - static_cast<size_t>(Kind::platform)];
}

rules::HandleFacts facts_of(const runtime::Handle* handle) {
  if (!is_ours(handle) || handle->kind > Kind::event) return {handle};
  if (handle->kind == Kind::destroyed) return {.address = handle, .released = true};
  if (handle->kind == Kind::buffer && as<runtime::Buffer>(handle).image) return {handle, rules::ObjectType::image};
  return {handle, type_of(handle->kind)};
}

runtime::ErrorListener listener_of(const runtime::Handle* handle) {
  const runtime::Context* context = context_of(handle);
  return context ? context->listener() : runtime::ErrorListener{};
}

runtime::Device& unwrap_listed(cl_device_id handle, std::span<runtime::Device* const> devices,
                               rules::ObjectType owner) {
  auto& device = unwrap<runtime::Device>(handle);
  if (position_of(device, devices) == devices.size()) throw rules::device_not_listed(device.description().name, owner);
  return device;
}

std::vector<runtime::Device*> select_devices(cl_uint count, const cl_device_id* list,
                                             std::span<runtime::Device* const> devices, rules::ObjectType owner) {
  require(rules::list_consistent({"num_devices", count, "device_list", list}));
  if (!list) return {devices.begin(), devices.end()};
  std::vector<runtime::Device*> selected;
  for (cl_device_id handle : std::span(list, count)) {
    runtime::Device& device = unwrap_listed(handle, devices, owner);
    if (position_of(device, selected) == selected.size()) selected.push_back(&device);
  }
  return selected;
}

}  // namespace claro::api
