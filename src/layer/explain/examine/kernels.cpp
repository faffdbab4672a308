// Kernel arguments and launches.

#include "layer/explain/examine/kernels.h"

#include <cstring>

#include "layer/explain/workshop.h"
#include "rules/program.h"
#include "rules/sharing.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::layer {
namespace {

/// 0 unless it is one of OpenCL C's scalars or vectors.
size_t size_of_type(std::string_view type) {
  constexpr std::pair<std::string_view, size_t> kScalars[] = {{"char", 1}, {"short", 2}, {"int", 4},   {"long", 8},
                                                              {"half", 2}, {"float", 4}, {"double", 8}};
  for (const std::string_view sign : {"unsigned ", "u"})
    if (type.starts_with(sign)) type.remove_prefix(sign.size());
  for (const auto& [scalar, bytes] : kScalars)
    for (const size_t width : {1, 2, 3, 4, 8, 16})
      if (type == (width == 1 ? std::string(scalar) : cat(scalar, width))) return bytes * (width == 3 ? 4 : width);
  return 0;
}

void check_memory_argument(Inquiry& call, const rules::ArgumentFacts& argument, const Parameter& declared,
                           void* value) {
  const bool is_image = declared.type_name.starts_with("image") && declared.access != CL_KERNEL_ARG_ACCESS_NONE;
  const rules::HandleFacts facts = identify(value);
  if (facts.type != ObjectType::memory || facts.released) {
    if (!value && !is_image) return;
    return call.presume(
        rules::argument_of_wrong_kind(argument, is_image ? ObjectType::image : ObjectType::memory, facts),
        value ? kNoFinding : objects::failed_creation(ObjectType::memory).load());
  }
  auto* memory = static_cast<cl_mem>(value);
  if (const ObjectType kind = kind_of(memory); is_image != (kind == ObjectType::image))
    call.check(
        rules::argument_of_wrong_kind(argument, is_image ? ObjectType::image : ObjectType::memory, {value, kind}));
  if (context_of(memory, ObjectType::memory) != context_of(call.handle<cl_kernel>(), ObjectType::kernel))
    call.check(rules::argument_of_other_context(argument));
  if (is_image)
    call.check(rules::image_access_valid(argument, declared.access, ask_memory<cl_mem_flags>(memory, CL_MEM_FLAGS)));
}

bool check_index(Inquiry& call, const NamedKernel& kernel, cl_uint index) {
  const KernelState* state = objects::kernel_state(call.handle<cl_kernel>());
  return state && call.check(rules::argument_exists(kernel.name(), index, state->arguments.size()));
}

void set_argument(Inquiry& call) {
  const NamedKernel kernel(call.handle<cl_kernel>());
  const auto index = call.get<cl_uint>("arg_index");
  if (!check_index(call, kernel, index) || !call.find("arg_size")) return;

  const size_t size = call.get("arg_size");
  const auto* value = call.get<const void*>("arg_value");
  void* handle = nullptr;
  if (value && size == sizeof handle) std::memcpy(&handle, value, size);

  const rules::ArgumentFacts argument = kernel.argument(index);
  const Parameter* declared = kernel.parameter(index);
  if (declared && call.check(rules::argument_valid(argument, size, value)) &&
      (declared->address == CL_KERNEL_ARG_ADDRESS_GLOBAL || declared->address == CL_KERNEL_ARG_ADDRESS_CONSTANT))
    check_memory_argument(call, argument, *declared, handle);
  call.presume(rules::argument_size_refused(argument, size));
  call.presume(rules::argument_not_memory(argument, handle));
  call.presume(rules::argument_not_sampler(argument, identify(handle)),
               handle ? kNoFinding : objects::failed_creation(ObjectType::sampler).load());
  call.presume(rules::argument_not_device_queue(argument));
}

void check_arguments(Inquiry& call, const NamedKernel& kernel, const KernelState& state) {
  for (cl_uint index = 0; index < state.arguments.size(); ++index)
    if (const SetArgument& argument = state.arguments[index]; !argument.set || argument.refusal)
      call.note({rules::argument_unset(kernel.argument(index)), argument.refusal});
}

void launch(Inquiry& call) {
  const NamedKernel kernel(call.handle<cl_kernel>());
  KernelState* state = objects::kernel_state(call.handle<cl_kernel>());
  const std::vector<cl_device_id> device = call.devices();
  if (!state || device.empty()) return;
  if (call.status == CL_INVALID_KERNEL_ARGS) check_arguments(call, kernel, *state);
  for (cl_uint index = 0; index < state->arguments.size(); ++index)
    if (const SetArgument& argument = state->arguments[index];
        argument.dangles() && argument.memory->release_is_final())
      call.note({.failure = rules::argument_released(kernel.argument(index)), .kind = Kind::use_after_release});
  call.presume(rules::program_not_built(CL_BUILD_NONE));
  if (call.find("work_dim") && !call.check(rules::dimensions_valid(kernel.name(), call.get("work_dim")))) return;

  const rules::LaunchFacts facts = launch_facts(call, kernel);
  if (!call.check(rules::launch_valid(facts)) || !call.require_pointer("global_work_size")) return;
  if (call.status != CL_INVALID_WORK_GROUP_SIZE && call.status != CL_INVALID_WORK_ITEM_SIZE) return;
  if (facts.local.empty()) {
    if (facts.required_size[0] != 0) call.check(rules::required_size_not_passed(facts));
    return;
  }
  if (!facts.uniform_only) {
    rules::LaunchFacts uniform = facts;  // a program may be uniform for reasons that no query shows
    uniform.uniform_only = true;
    if (!call.check(rules::launch_valid(uniform))) return;
  }
  const auto& true_limit = state->true_group_limit.get(
      [&] { return try_group_sizes(device[0], std::min(facts.device_group_limit, facts.item_limits[0])); });
  call.check(rules::limit_false(facts, true_limit));
}

bool allows_partial_groups(cl_kernel kernel, cl_device_id device) {
  const std::string options =
      ask_text(vendor.clGetProgramBuildInfo, program_of(kernel), device, CL_PROGRAM_BUILD_OPTIONS);
  const auto has = [&](std::string_view option) { return options.find(option) != std::string::npos; };
  return (has("-cl-std=CL2") || has("-cl-std=CL3")) && !has("-cl-uniform-work-group-size") &&
         ask_device<cl_bool>(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).value_or(CL_TRUE);
}

void set_execution_info(Inquiry& call) {
  if (call.status == CL_INVALID_VALUE)
    call.check(rules::execution_info_valid(call.get("param_name"), call.get("param_value_size"),
                                           call.get<const void*>("param_value")));
}

void ask_about_sub_groups(Inquiry& call) {
  const auto name = call.get<cl_kernel_sub_group_info>("param_name");
  const bool takes_count = name == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
  if (takes_count || name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE || name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)
    call.check(rules::sub_group_input_valid(call.get("input_value_size"), call.get<const void*>("input_value"),
                                            takes_count ? 1 : 3));
}

constexpr Examiner kExaminers[] = {
    {"clSetKernelExecInfo", set_execution_info},
    {"clGetKernelSubGroupInfo", ask_about_sub_groups},
    {"clSetKernelArg", set_argument},
    {"clGetKernelArgInfo",
     [](Inquiry& call) { check_index(call, NamedKernel(call.handle<cl_kernel>()), call.get("arg_indx")); }},
    {"clEnqueueNDRangeKernel", launch},
    {"clEnqueueTask", launch},
};

}  // namespace

const Parameter* NamedKernel::parameter(cl_uint index) const {
  const std::span<const Parameter> parameters = parameters_of(kernel_);
  return index < parameters.size() ? &parameters[index] : nullptr;
}

rules::ArgumentFacts NamedKernel::argument(cl_uint index) const {
  const Parameter* declared = parameter(index);
  if (!declared) return {name_, index};
  return {name_, index, declared->name, declared->type_name, declared->address, size_of_type(declared->type_name)};
}

rules::LaunchFacts launch_facts(const Inquiry& launch, const NamedKernel& kernel) {
  static constexpr size_t kTask[] = {1};
  auto* handle = launch.handle<cl_kernel>();
  cl_device_id device = launch.devices().at(0);
  const auto sizes = [&](std::string_view parameter) {
    const auto* values = launch.get<const size_t*>(parameter);
    return launch.find(parameter) ? std::span(values, values ? launch.get("work_dim") : 0)
                                  : std::span<const size_t>(kTask);
  };
  const auto of_kernel = [&]<class T>(cl_kernel_work_group_info name, T fallback) {
    return ask<T>(vendor.clGetKernelWorkGroupInfo, handle, device, name).value_or(fallback);
  };
  using Triple = std::array<size_t, 3>;
  cl_ulong argument_bytes = 0;  // not every driver counts these
  if (const KernelState* state = objects::kernel_state(handle))
    for (const SetArgument& argument : state->arguments)
      argument_bytes = saturating_add(argument_bytes, argument.local_bytes);
  return {
      .kernel = kernel.name(),
      .offset = sizes("global_work_offset"),
      .global = sizes("global_work_size"),
      .local = sizes("local_work_size"),
      .required_size = of_kernel(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, Triple{}),
      .kernel_group_limit = of_kernel(CL_KERNEL_WORK_GROUP_SIZE, SIZE_MAX),
      .kernel_local_bytes = std::max(argument_bytes, of_kernel(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{0})),
      .uniform_only = !allows_partial_groups(handle, device),
      .device_group_limit = ask_device<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE).value_or(SIZE_MAX),
      .item_limits =
          ask_device<Triple>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES).value_or(Triple{SIZE_MAX, SIZE_MAX, SIZE_MAX}),
      .device_local_bytes = ask_device<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE).value_or(CL_ULONG_MAX),
  };
}

void examine_kernel_call(Inquiry& call) { examine_with(kExaminers, call); }

}  // namespace claro::layer
