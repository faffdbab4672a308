#include "layer/explain/lifetimes.h"

#include <map>

#include "layer/explain/inquiry.h"
#include "layer/report/supervisor.h"
#include "support/text.h"

namespace claro::layer {
namespace {

void report_use(const CallInfo& call, const rules::Failure& failure) {
  report(finding_of(Kind::use_after_release, call.name, failure));
}

}  // namespace

bool report_released(const CallInfo& call, const Object& object) noexcept {
  if (!object.release_is_final()) return false;
  on_the_side([&] { report_use(call, rules::used_after_release(object.type, object.maker->name)); });
  return true;
}

bool report_released_argument(const CallInfo& call, cl_kernel kernel, cl_uint index, SetArgument& argument) noexcept {
  if (!argument.memory->release_is_final() || objects::find(kernel)->released()) return false;
  on_the_side([&] {
    Inquiry inquiry(CL_SUCCESS);
    if (const rules::ArgumentFacts declared = inquiry.argument(kernel, index);
        declared.kind == rules::ArgumentKind::unknown || declared.takes_memory())
      report_use(call, rules::argument_released(declared));
    else
      argument.memory = nullptr;  // a number that happens to equal a handle
  });
  return argument.memory != nullptr;
}

void kernel_made(cl_kernel kernel, const CallInfo& maker, cl_kernel original) noexcept {
  Object* object = objects::add(kernel, ObjectType::kernel, maker);
  if (!object) return;
  on_the_side([&] {
    object->program = program_of(kernel);
    const auto count = ask<cl_uint>(vendor.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    if (!count) return;
    const KernelState* cloned = objects::kernel_state(original);
    auto state = std::make_unique<KernelState>();
    state->arguments = cloned ? cloned->arguments : std::vector<SetArgument>(*count);
    object->kernel = std::move(state);
  });
}

void command_buffer_made(cl_command_buffer_khr buffer, const CallInfo& maker, cl_command_queue queue) noexcept {
  if (Object* object = objects::add(buffer, ObjectType::command_buffer, maker)) {
    object->command_buffer.queue = queue;
    object->command_buffer.is_finalized = false;
  }
}

void answer_given(cl_uint name, size_t size, const void* answer) noexcept {
  switch (name) {
    case CL_DEVICE_TYPE:
      if (cl_device_type type = 0; size >= sizeof type) {
        std::memcpy(&type, answer, sizeof type);
        note_device_type(type);
      }
      break;
    case CL_DEVICE_PARENT_DEVICE:
    case CL_CONTEXT_DEVICES:
    case CL_QUEUE_CONTEXT:
    case CL_QUEUE_DEVICE:
    case CL_QUEUE_DEVICE_DEFAULT:
    case CL_MEM_CONTEXT:
    case CL_MEM_ASSOCIATED_MEMOBJECT:
    case CL_IMAGE_BUFFER:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_PROGRAM_DEVICES:
    case CL_KERNEL_CONTEXT:
    case CL_KERNEL_PROGRAM:
    case CL_EVENT_COMMAND_QUEUE:
    case CL_EVENT_CONTEXT:
    case CL_COMMAND_BUFFER_QUEUES_KHR:
    case CL_COMMAND_BUFFER_CONTEXT_KHR:
      for (const void* handle : std::span(static_cast<const void* const*>(answer), size / sizeof(void*)))
        if (Object* object = objects::find(handle)) object->lent.store(true, std::memory_order_relaxed);
      break;
    default:
      break;
  }
}

void unknown_function_used(std::string_view function) noexcept {
  for (const std::string_view prefix : {"clCreate", "clEnqueue", "clImport", "clRemap", "clSetKernelArg"})
    if (function.starts_with(prefix)) objects::incomplete = true;
  on_the_side(
      [&] { report_unchecked(cat("calls to ", function, ", an extension function that Claro does not know")); });
}

void report_leaks() {
  std::map<std::tuple<std::string_view, ObjectType, CallSite>, uint64_t> counts;
  objects::for_each_held([&](const Object& object) { ++counts[{object.maker->name, object.type, object.site}]; });
  for (const auto& [origin, count] : counts) {
    const auto& [maker, type, site] = origin;
    Finding leak = finding_of(Kind::leak, maker, rules::object_leaked(type));
    leak.count = count;
    report(leak, site);
  }
}

}  // namespace claro::layer
