#include "api/handles.h"

#include "runtime/command_buffer.h"
#include "runtime/image.h"
#include "runtime/kernel.h"

namespace claro::api {

using runtime::Kind;

const runtime::Context* context_of(const runtime::Handle* handle) {
  switch (is_ours(handle) ? handle->kind : Kind::destroyed) {
    case Kind::context:
      return &unwrap_any<runtime::Context>(handle);
    case Kind::queue:
      return &unwrap_any<runtime::Queue>(handle).context();
    case Kind::buffer:
      return &unwrap_any<runtime::Buffer>(handle).context();
    case Kind::sampler:
      return &unwrap_any<runtime::Sampler>(handle).context();
    case Kind::program:
      return &unwrap_any<runtime::Program>(handle).context();
    case Kind::kernel:
      return &unwrap_any<runtime::Kernel>(handle).context();
    case Kind::command_buffer:
      return &unwrap_any<runtime::CommandBuffer>(handle).queue().context();
    case Kind::event:
      return &unwrap_any<runtime::Event>(handle).context();
    default:
      return nullptr;
  }
}

runtime::ErrorListener listener_of(const runtime::Handle* handle) {
  const runtime::Context* context = context_of(handle);
  return context ? context->listener() : runtime::ErrorListener{};
}

std::vector<runtime::Device*> select_devices(cl_uint count, const cl_device_id* list,
                                             std::span<runtime::Device* const> all) {
  if (!list) return {all.begin(), all.end()};
  std::vector<runtime::Device*> selected;
  for (cl_device_id handle : std::span(list, count)) {
    auto& device = unwrap<runtime::Device>(handle);
    if (position_of(device, selected) == selected.size()) selected.push_back(&device);
  }
  return selected;
}

}  // namespace claro::api
