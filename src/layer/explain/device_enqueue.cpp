#include "layer/explain/device_enqueue.h"

#include "layer/explain/private_context.h"
#include "layer/explain/source_text.h"
#include "layer/explain/vendor.h"
#include "rules/device_enqueue.h"
#include "rules/listener.h"

namespace claro::layer {
namespace {

constexpr std::string_view kAskForDefault = "get_default_queue";

/// A hash of the last warning that was given before a launch.
constinit std::atomic<size_t> foretold = 0;

bool has_device_queues(cl_device_id device) { return ask_device<cl_uint>(device, CL_DEVICE_MAX_ON_DEVICE_QUEUES) > 0U; }

bool has_default_queue(cl_command_queue host_queue) {
  if (const auto answer = ask<cl_command_queue>(vendor.clGetCommandQueueInfo, host_queue, CL_QUEUE_DEVICE_DEFAULT))
    return *answer != nullptr;
  // OpenCL 2.0 has no such query, and no way to replace the default either.
  cl_context context = context_of(host_queue, ObjectType::queue);
  bool found = false;
  objects::for_each_held([&](const Object& object) {
    auto* queue = static_cast<cl_command_queue>(const_cast<void*>(object.handle));
    found |= object.type == ObjectType::queue && (flags_of(queue) & CL_QUEUE_ON_DEVICE_DEFAULT) &&
             context_of(queue, ObjectType::queue) == context;
  });
  return found;
}

}  // namespace

void examine_default_queue(const CallInfo& call, cl_command_queue queue, cl_kernel kernel,
                           KernelState& state) noexcept {
  if (!objects::is_live(queue, ObjectType::queue) || !objects::is_live(kernel, ObjectType::kernel)) return;
  on_the_side([&] {
    if (!state.asks_for_default_queue.get(
            [&] { return leads_to(source_of(program_of(kernel)), kernel_name(kernel), kAskForDefault); }))
      return;
    auto* device = device_of(queue);
    // On a device without the feature, the program has built because an #if hides the call.
    if (!device || !has_device_queues(device) || has_default_queue(queue)) return;
    const rules::Failure missing = rules::default_queue_missing(kernel_name(kernel));
    foretold = std::hash<std::string>()(missing.what);
    warn(call.name, missing);
  });
}

void report_kernel_side(const rules::Failure& failure) {
  if (std::hash<std::string>()(failure.what) != foretold) warn(rules::kKernelSideCall, failure);
}

std::string_view unsupported_enqueue_builtin(cl_program program, cl_device_id device) {
  if (has_device_queues(device)) return {};
  const std::string source = source_of(program);
  for (const std::string_view builtin : {std::string_view("enqueue_kernel"), kAskForDefault})
    if (mentions(source, builtin)) return builtin;
  return {};
}

}  // namespace claro::layer
