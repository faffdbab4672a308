#include "layer/explain/inquiry.h"

#include "layer/explain/private_context.h"
#include "layer/explain/source_text.h"
#include "layer/explain/svm_allocations.h"
#include "support/arithmetic.h"

namespace claro::layer {
namespace {

bool allows_partial_groups(cl_kernel kernel, cl_device_id device) {
  const std::string options = build_options(program_of(kernel), device);
  const auto has = [&](std::string_view option) { return options.find(option) != std::string::npos; };
  return (has("-cl-std=CL2") || has("-cl-std=CL3") || has("-cl-std=CLC++")) && !has("-cl-uniform-work-group-size") &&
         ask_device<cl_bool>(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).value_or(CL_TRUE);
}

}  // namespace

bool Inquiry::passes_over(const rules::Failure& failure) {
  if (failure.code == status) return false;
  // An extension may give a meaning to what these rules do not know, so they need the driver to agree.
  const bool may_be_allowed = failure.is({"flags-unknown", "property-invalid", "queue-property-invalid",
                                          "image-format-invalid", "execution-info", "command-buffer-queue-count",
                                          "command-buffer-property", "command-queue-named", "command-not-mutable"});
  if (!first_ && !may_be_allowed && !is_in_doubt_) first_ = {failure, cause_};
  return true;
}

void Inquiry::stopped_at(rules::Failure failure) {
  if (!passes_over(failure)) matching_ = {std::move(failure), cause_};
}

void Inquiry::presume(Explanation explanation) {
  if (!matching_ && explanation.failure.code == status) matching_ = std::move(explanation);
}

bool Inquiry::is_live(const void* handle, ObjectType type) {
  if (handle && handle == held_queue_ && type == ObjectType::queue) return true;
  const rules::HandleFacts facts = identify(handle);
  if (facts.type == type && !facts.released) return true;
  // The layer sees the making of all but these two, unless an extension does it.
  const bool may_be_unseen = type == ObjectType::platform || type == ObjectType::device || objects::incomplete;
  is_in_doubt_ = handle && (facts.released ? !objects::find(handle)->release_is_final() : !facts.type && may_be_unseen);
  // A failed call returns NULL, or leaves an output as it was, which may be anything.
  const bool is_output = type == ObjectType::platform || type == ObjectType::device || type == ObjectType::event;
  if (!handle || (is_output && !facts.type)) cause_ = objects::failed_creation(type);
  return false;
}

rules::QueueFacts Inquiry::queue(cl_command_queue handle) {
  return {context_of(handle, ObjectType::queue), device_of(handle), flags_of(handle)};
}

rules::CommandBufferFacts Inquiry::command_buffer(cl_command_buffer_khr handle) {
  const CommandBufferState& state = objects::find(handle)->command_buffer;
  held_queue_ = state.queue;
  return {held_queue_, state.is_finalized};
}

rules::MemoryFacts Inquiry::memory(cl_mem handle) {
  cl_mem storage = handle;
  size_t origin = 0;
  while (auto* parent = ask_memory<cl_mem>(storage, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    if (parent == storage) break;
    origin += ask_memory<size_t>(storage, CL_MEM_OFFSET);
    storage = parent;
  }
  return {{ask_memory<cl_mem_flags>(handle, CL_MEM_FLAGS),
           ask<size_t>(vendor.clGetMemObjectInfo, handle, CL_MEM_SIZE).value_or(SIZE_MAX), handle, storage, origin},
          kind_of(handle),
          context_of(handle, ObjectType::memory)};
}

std::optional<rules::MemoryFacts> Inquiry::find_memory(cl_mem value) {
  if (is_live(value, ObjectType::memory)) return memory(value);
  is_in_doubt_ &= objects::incomplete;
  return std::nullopt;
}

std::optional<rules::SvmPlace> Inquiry::find_svm(cl_context context, const void* pointer) {
  return svm_allocations::find(context, pointer);
}

rules::RebuildFacts Inquiry::program(cl_program handle, rules::BuildStep step) {
  const Object& made = *objects::find(handle);
  rules::RebuildFacts facts{
      .step = step,
      .has_source = !made.is_from<call::clCreateProgramWithBinary>() && !made.is_from<call::clLinkProgram>(),
      .has_binary = made.is_from<call::clCreateProgramWithBinary>()};
  for (cl_device_id device : devices_of(handle))
    facts.in_progress |= build_status(handle, device) == CL_BUILD_IN_PROGRESS;
  objects::for_each_held([&](const Object& object) { facts.kernel_count += object.program == handle; });
  return facts;
}

rules::BuildFacts Inquiry::build(cl_program handle, cl_device_id device) {
  const Object* object = objects::find(handle, ObjectType::program);
  const FindingId failure = object ? object->failed_build.load() : kNoFinding;
  cl_build_status built = build_status(handle, device);
  if (failure && built != CL_BUILD_SUCCESS) cause_ = failure;
  if (failure && built == CL_BUILD_NONE) built = CL_BUILD_ERROR;
  const auto type = ask<cl_program_binary_type>(vendor.clGetProgramBuildInfo, handle, device, CL_PROGRAM_BINARY_TYPE);
  return {built, type.value_or(CL_PROGRAM_BINARY_TYPE_EXECUTABLE)};  // before OpenCL 1.2 there is no other
}

size_t Inquiry::argument_count(cl_kernel kernel) {
  const KernelState* state = objects::kernel_state(kernel);
  return state ? state->arguments.size() : SIZE_MAX;
}

rules::ArgumentFacts Inquiry::argument(cl_kernel kernel, cl_uint index) {
  const std::span<const Parameter> parameters = parameters_of(kernel);
  if (index >= parameters.size()) return {kernel_name(kernel), index};
  const auto& [name, type_name, kind, access] = parameters[index];
  const bool is_handle = kind == rules::ArgumentKind::sampler || kind == rules::ArgumentKind::queue;
  return {
      kernel_name(kernel), index, name, type_name, kind, access, is_handle ? sizeof(void*) : bytes_of_type(type_name)};
}

std::optional<cl_uint> Inquiry::first_unset_argument(cl_kernel kernel) {
  const KernelState* state = objects::kernel_state(kernel);
  const bool driver_agrees = status == CL_INVALID_KERNEL_ARGS;
  if (!state || (objects::incomplete && !driver_agrees)) return std::nullopt;
  for (cl_uint index = 0; index < state->arguments.size(); ++index) {
    const SetArgument& argument = state->arguments[index];
    if (argument.set && !(argument.refusal && driver_agrees)) continue;
    cause_ = argument.refusal;
    return index;
  }
  return std::nullopt;
}

std::optional<rules::LaunchFacts> Inquiry::launch_limits(cl_kernel kernel, cl_device_id device, uint64_t) {
  if (status == CL_INVALID_PROGRAM_EXECUTABLE) return std::nullopt;
  const auto of_kernel = [&]<class T>(cl_kernel_work_group_info name, T fallback) {
    return ask<T>(vendor.clGetKernelWorkGroupInfo, kernel, device, name).value_or(fallback);
  };
  using Triple = std::array<size_t, 3>;
  cl_ulong argument_bytes = 0;  // not every driver counts these
  if (const KernelState* state = objects::kernel_state(kernel))
    for (const SetArgument& argument : state->arguments)
      argument_bytes = saturating_add(argument_bytes, argument.local_bytes);
  return rules::LaunchFacts{
      .kernel = kernel_name(kernel),
      .required_size = of_kernel(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, Triple{}),
      .kernel_group_limit = of_kernel(CL_KERNEL_WORK_GROUP_SIZE, SIZE_MAX),
      .kernel_local_bytes = std::max(argument_bytes, of_kernel(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{0})),
      .uniform_only = !allows_partial_groups(kernel, device),
      .device_group_limit = ask_device<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE).value_or(SIZE_MAX),
      .item_limits =
          ask_device<Triple>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES).value_or(Triple{SIZE_MAX, SIZE_MAX, SIZE_MAX}),
      .device_local_bytes = ask_device<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE).value_or(CL_ULONG_MAX),
  };
}

}  // namespace claro::layer
