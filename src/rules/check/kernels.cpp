// Kernels, their arguments, and the rarer launches.

#include "rules/check/check.h"
#include "rules/sharing.h"
#include "support/arithmetic.h"

namespace claro::rules {
namespace {

void check_executable(Facts& facts, cl_program program) {
  check_live(facts, program);
  std::optional<cl_build_status> first;
  for (cl_device_id device : devices_of(facts, program)) {
    const BuildFacts build = facts.build(program, device);
    if (build.status == CL_BUILD_SUCCESS && build.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return;
    if (first.value_or(CL_BUILD_NONE) == CL_BUILD_NONE) first = build.status;
  }
  throw program_not_built(first.value_or(CL_BUILD_NONE));
}

/// `device` may be null if the program has only one. Returns the one that is meant.
cl_device_id check_kernel_on(Facts& facts, cl_kernel kernel, cl_device_id device) {
  check_live(facts, kernel);
  const std::vector<cl_device_id> devices = devices_of(facts, program_of(facts, kernel));
  if (device) check_listed(facts, device, devices, ObjectType::program);
  if (!device && devices.size() != 1) throw device_not_named(devices.size());
  if (!device) device = devices.front();
  if (!facts.launch_limits(kernel, device, 1)) throw kernel_not_built(facts, kernel, device);
  return device;
}

}  // namespace

Failure kernel_not_built(Facts& facts, cl_kernel kernel, cl_device_id device) {
  cl_program program = program_of(facts, kernel);
  return program_not_built(program ? facts.build(program, device).status : CL_BUILD_NONE);
}

void check_sampler_argument(Facts& facts, cl_kernel kernel, const ArgumentFacts& argument, cl_sampler value) {
  if (!facts.is_live(value, ObjectType::sampler)) throw argument_not_sampler(argument, facts.identify(value));
  check_member(facts, ObjectType::kernel, facts.context_of(kernel, ObjectType::kernel), value);
}

void check_queue_argument(Facts& facts, cl_kernel kernel, const ArgumentFacts& argument, cl_command_queue value) {
  if (!facts.is_live(value, ObjectType::queue)) throw argument_not_device_queue(argument);
  const QueueFacts queue = facts.queue(value);
  if (!(queue.flags & CL_QUEUE_ON_DEVICE) || queue.context != facts.context_of(kernel, ObjectType::kernel))
    throw argument_not_device_queue(argument);
}

void check_refused_argument(Facts& facts, const ArgumentFacts& argument, size_t size, const void* value) {
  cl_mem handle = handle_at<cl_mem>(size == sizeof(cl_mem) ? value : nullptr);
  for (const Failure& failure :
       {argument_size_refused(argument, size), argument_value_refused(argument, value),
        argument_not_memory(argument, handle), argument_not_sampler(argument, facts.identify(handle)),
        argument_not_device_queue(argument)})
    if (facts.refusal() == failure.code) throw Failure(failure);
}

void check_clCreateKernel(Facts& facts, cl_program program, const char* name, cl_int*) {
  check_executable(facts, program);
  require(pointer_given("kernel_name", name));
  if (facts.refusal() == CL_INVALID_KERNEL_NAME)
    throw unknown_kernel(name, ask_text(facts.api().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES));
  if (facts.refusal() == CL_INVALID_KERNEL_DEFINITION) throw kernel_definitions_differ(name);
}

void check_clCreateKernelsInProgram(Facts& facts, cl_program program, cl_uint room, cl_kernel* list, cl_uint*) {
  check_executable(facts, program);
  if (!facts.refusal()) return;
  const auto count = ask<size_t>(facts.api().clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
  require(output_has_room({"num_kernels", room, "kernels", list}, count.value_or(0)));
}

void check_clGetProgramInfo(Facts& facts, cl_program program, cl_program_info name, size_t room, void* value, size_t*) {
  check_live(facts, program);
  if (name == CL_PROGRAM_NUM_KERNELS || name == CL_PROGRAM_KERNEL_NAMES ||
      name == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT || name == CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT)
    check_executable(facts, program);
  check_answer(facts, name, room, value, facts.api().clGetProgramInfo, program);
}

void check_clCloneKernel(Facts& facts, cl_kernel kernel, cl_int*) { check_live(facts, kernel); }
void check_clRetainKernel(Facts& facts, cl_kernel kernel) { check_live(facts, kernel); }
void check_clReleaseKernel(Facts& facts, cl_kernel kernel) { check_live(facts, kernel); }

void check_clGetKernelInfo(Facts& facts, cl_kernel kernel, cl_kernel_info name, size_t room, void* value, size_t*) {
  check_live(facts, kernel);
  check_answer(facts, name, room, value, facts.api().clGetKernelInfo, kernel);
}

void check_clGetKernelArgInfo(Facts& facts, cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                              void* value, size_t*) {
  check_live(facts, kernel);
  require(argument_exists(facts.kernel_name(kernel), index, facts.argument_count(kernel)));
  if (facts.refusal() == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) throw argument_info_absent(facts.kernel_name(kernel));
  check_answer(facts, name, room, value, facts.api().clGetKernelArgInfo, kernel, index);
}

void check_clGetKernelWorkGroupInfo(Facts& facts, cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                    size_t room, void* value, size_t*) {
  check_kernel_on(facts, kernel, device);
  check_answer(facts, name, room, value, facts.api().clGetKernelWorkGroupInfo, kernel, device);
}

void check_clGetKernelSubGroupInfo(Facts& facts, cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                   size_t input_size, const void* input, size_t room, void* value, size_t*) {
  device = check_kernel_on(facts, kernel, device);
  check_feature(facts, {&device, 1}, Optional::sub_groups, CL_DEVICE_MAX_NUM_SUB_GROUPS);
  const bool takes_count = name == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
  if (takes_count || name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE || name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)
    require(sub_group_input_valid(input_size, input, takes_count ? 1 : 3));
  check_answer(facts, name, room, value, [&](cl_uint, auto... answer) {
    return facts.api().clGetKernelSubGroupInfo(kernel, device, name, input_size, input, answer...);
  });
}

void check_clGetKernelSubGroupInfoKHR(Facts& facts, cl_kernel kernel, cl_device_id device,
                                      cl_kernel_sub_group_info name, size_t input_size, const void* input, size_t room,
                                      void* value, size_t* size_out) {
  check_clGetKernelSubGroupInfo(facts, kernel, device, name, input_size, input, room, value, size_out);
}

void check_clSetKernelArgSVMPointer(Facts& facts, cl_kernel kernel, cl_uint index, const void*) {
  const ArgumentFacts argument = check_argument(facts, kernel, index);
  if (facts.refusal())
    check_feature(facts, devices_of(facts, facts.context_of(kernel, ObjectType::kernel)),
                  Optional::shared_virtual_memory, CL_DEVICE_SVM_CAPABILITIES);
  if (argument.kind != ArgumentKind::buffer && argument.kind != ArgumentKind::unknown)
    throw argument_not_pointer(argument);
}

void check_clSetKernelArgMemPointerINTEL(Facts& facts, cl_kernel kernel, cl_uint index, const void* pointer) {
  check_clSetKernelArgSVMPointer(facts, kernel, index, pointer);
}

void check_clSetKernelArgDevicePointerEXT(Facts& facts, cl_kernel kernel, cl_uint index, cl_mem_device_address_ext) {
  const ArgumentFacts argument = check_argument(facts, kernel, index);
  if (argument.kind == ArgumentKind::unknown ? facts.refusal() == CL_INVALID_ARG_INDEX
                                             : argument.kind != ArgumentKind::buffer)
    throw argument_takes_no_address(argument);
}

void check_clSetKernelExecInfo(Facts& facts, cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                               const void* value) {
  check_live(facts, kernel);
  cl_context context = facts.context_of(kernel, ObjectType::kernel);
  if (facts.refusal())
    check_feature(facts, devices_of(facts, context), Optional::shared_virtual_memory, CL_DEVICE_SVM_CAPABILITIES);
  expect(facts, execution_info_valid(name, size, value));
  if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM || size != sizeof(cl_bool) || !value) return;
  const auto has_it = [&](cl_device_id device) {
    return ask_device<cl_bitfield>(facts, device, CL_DEVICE_SVM_CAPABILITIES).value_or(0) &
           CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
  };
  if (*static_cast<const cl_bool*>(value) && std::ranges::none_of(devices_of(facts, context), has_it))
    throw feature_absent(Optional::system_svm);
}

void check_clEnqueueTask(Facts& facts, cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                         const cl_event* wait_list, cl_event*) {
  const size_t one = 1;
  check_launch(facts, check_command(facts, queue, wait_count, wait_list), kernel, {1, nullptr, &one, &one});
}

void check_clGetKernelSuggestedLocalWorkSize(Facts& facts, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                             const size_t* offset, const size_t* global, size_t* local) {
  check_launch(facts, check_host_queue(facts, queue), kernel, {dimensions, offset, global, nullptr});
  require(pointer_given("suggested_local_work_size", local));
  require(range_not_empty({.kernel = facts.kernel_name(kernel), .global = {global, global ? dimensions : 0}}));
}

void check_clGetKernelSuggestedLocalWorkSizeKHR(Facts& facts, cl_command_queue queue, cl_kernel kernel,
                                                cl_uint dimensions, const size_t* offset, const size_t* global,
                                                size_t* local) {
  check_clGetKernelSuggestedLocalWorkSize(facts, queue, kernel, dimensions, offset, global, local);
}

void check_clEnqueueNativeKernel(Facts& facts, cl_command_queue handle, void (*function)(void*), void* arguments,
                                 size_t bytes, cl_uint count, const cl_mem* buffers, const void** places,
                                 cl_uint wait_count, const cl_event* wait_list, cl_event*) {
  const QueueFacts queue = check_command(facts, handle, wait_count, wait_list);
  if (!(ask_device<cl_bitfield>(facts, queue.device, CL_DEVICE_EXECUTION_CAPABILITIES).value_or(0) &
        CL_EXEC_NATIVE_KERNEL))
    expect(facts, feature_absent(Optional::native_kernels));
  require(native_kernel_valid({function != nullptr, arguments, bytes, count, buffers, places}));
  for (cl_mem buffer : std::span(buffers, count))
    if (buffer) check_memory(facts, queue, buffer, ObjectType::memory);
}

}  // namespace claro::rules
