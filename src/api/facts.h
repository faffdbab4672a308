#pragma once

// What the checks of rules/check ask of the runtime's objects.

#include "api/dispatch.h"
#include "api/handles.h"
#include "api/kernel.h"
#include "rules/check/facts.h"
#include "runtime/queue.h"

namespace claro::api {

class DriverFacts final : public rules::Facts {
 public:
  const rules::Dispatch& api() override { return dispatch_table(); }

  bool is_live(const void* handle, rules::ObjectType type) override {
    const auto* object = static_cast<const runtime::Handle*>(handle);
    return is_ours(object) && object->kind == kind_of(type);
  }
  rules::HandleFacts identify(const void* handle) override;
  cl_context context_of(const void* handle, rules::ObjectType type) override {
    if (type == rules::ObjectType::kernel) return unwrap_any<runtime::Kernel>(handle).context().handle();
    return api::context_of(static_cast<const runtime::Handle*>(handle))->handle();
  }

  rules::QueueFacts queue(cl_command_queue handle) override {
    const auto& queue = unwrap<runtime::Queue>(handle);
    return {queue.context().handle(), queue.device().handle(), queue.flags()};
  }
  rules::CommandBufferFacts command_buffer(cl_command_buffer_khr handle) override;

  rules::MemoryFacts memory(cl_mem handle) override {
    using enum rules::ObjectType;
    const auto& buffer = unwrap<runtime::Buffer>(handle);
    return {{buffer.flags(), buffer.size(), handle, buffer.root().handle(), buffer.origin()},
            buffer.image ? image : (buffer.pipe ? pipe : memory),
            buffer.context().handle()};
  }
  std::optional<rules::MemoryFacts> find_memory(cl_mem value) override {
    found_ = runtime::Buffer::find(value);
    return found_ ? std::optional(memory(value)) : std::nullopt;
  }
  std::optional<rules::SvmPlace> find_svm(cl_context context, const void* pointer) override;

  rules::RebuildFacts program(cl_program handle, rules::BuildStep step) override;
  rules::BuildFacts build(cl_program handle, cl_device_id device) override;

  std::string_view kernel_name(cl_kernel kernel) override { return unwrap<runtime::Kernel>(kernel).info().name; }
  size_t argument_count(cl_kernel kernel) override { return unwrap<runtime::Kernel>(kernel).info().arguments.size(); }
  rules::ArgumentFacts argument(cl_kernel kernel, cl_uint index) override {
    return facts_of_argument(unwrap<runtime::Kernel>(kernel), index);
  }
  std::optional<cl_uint> first_unset_argument(cl_kernel kernel) override {
    return unwrap<runtime::Kernel>(kernel).first_unset_argument();
  }
  std::optional<rules::LaunchFacts> launch_limits(cl_kernel handle, cl_device_id device_handle,
                                                  uint64_t group_items) override {
    const auto& kernel = unwrap<runtime::Kernel>(handle);
    const auto& device = unwrap<runtime::Device>(device_handle);
    const runtime::Kernel::OnDevice* built = kernel.on(device);
    if (!built) return std::nullopt;
    const BuiltKernel target{kernel, device, *built};
    const runtime::DeviceLimits& limits = device.limits();
    // To know its own limit, a kernel may have to compile code that never runs.
    const bool surely_fits = std::max(group_items, volume(built->info->required_group_size)) <= limits.sure_group_size;
    return rules::LaunchFacts{
        .kernel = kernel.info().name,
        .required_size = target.required_size(),
        .kernel_group_limit = surely_fits ? limits.sure_group_size : built->kernel->max_group_size(),
        .kernel_local_bytes = target.local_bytes(),
        .uniform_only = built->info->uniform_groups_only,
        .device_group_limit = limits.group_size,
        .item_limits = limits.item_sizes,
        .device_local_bytes = limits.local_bytes,
    };
  }

 private:
  runtime::Ref<runtime::Buffer> found_;  ///< held until the call ends, since another thread may release it
};

}  // namespace claro::api
