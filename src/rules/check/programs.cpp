// Creating and building programs.

#include "rules/check/check.h"

namespace claro::rules {
namespace {

using BuildCallback = void (*)(cl_program, void*);

/// Returns the devices that a call names, or all the `listed` ones if it names none.
std::vector<cl_device_id> check_devices(Facts& facts, cl_uint count, const cl_device_id* named,
                                        std::vector<cl_device_id> listed, ObjectType owner) {
  require(list_consistent({"num_devices", count, "device_list", named}));
  if (!named) return listed;
  for (cl_device_id device : std::span(named, count)) check_listed(facts, device, listed, owner);
  return {named, named + count};
}

void check_named_devices(Facts& facts, cl_context context, cl_uint count, const cl_device_id* named) {
  check_live(facts, context);
  require(list_given({"num_devices", count, "device_list", named}));
  check_devices(facts, count, named, devices_of(facts, context), ObjectType::context);
}

void check_rebuild(Facts& facts, BuildStep step, cl_program program, cl_uint count, const cl_device_id* devices,
                   BuildCallback callback, void* user_data) {
  check_live(facts, program);
  check_devices(facts, count, devices, devices_of(facts, program), ObjectType::program);
  expect(facts, callback_for_data(callback, user_data));
  expect(facts, program_can_build(facts.program(program, step)));
}

/// A device for which no input is compiled is skipped, unless that leaves none.
void check_link_inputs(Facts& facts, std::span<const cl_device_id> devices, std::span<const cl_program> inputs) {
  bool links_any = false;
  for (const cl_device_id& device : devices) {
    const auto is_compiled = [&](cl_program input) {
      const cl_program_binary_type type = facts.build(input, device).type;
      return type != CL_PROGRAM_BINARY_TYPE_NONE && type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    };
    if (std::ranges::none_of(inputs, is_compiled) && (&device != &devices.back() || links_any)) continue;
    if (const auto unusable = std::ranges::find_if_not(inputs, is_compiled); unusable != inputs.end())
      throw link_input_not_compiled(unusable - inputs.begin(), facts.build(*unusable, device).type,
                                    name_of(facts, device));
    links_any = true;
  }
}

void check_program_feature(Facts& facts, cl_program program, Optional feature, cl_device_info query = 0) {
  check_live(facts, program);
  check_feature(facts, devices_of(facts, program), feature, query);
}

void check_variable(Facts& facts, cl_program program, cl_device_id device, const char* name) {
  require(pointer_given("name", name));
  if (const BuildFacts build = facts.build(program, device);
      build.status != CL_BUILD_SUCCESS || build.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    throw program_not_built(build.status);
  if (facts.refusal() == CL_INVALID_ARG_VALUE) throw unknown_variable(name);
}

}  // namespace

void check_clCreateProgramWithSource(Facts& facts, cl_context context, cl_uint count, const char** strings,
                                     const size_t*, cl_int*) {
  check_live(facts, context);
  require(list_given({"count", count, "strings", strings}));
  for (cl_uint index = 0; index < count; ++index) require(element_given("strings", index, strings[index]));
}

void check_clCreateProgramWithBinary(Facts& facts, cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses, cl_int*) {
  check_named_devices(facts, context, count, devices);
  require(pointer_given("lengths", lengths));
  require(pointer_given("binaries", binaries));
  // The driver gives each binary a status of its own.
  for (cl_uint index = 0; facts.refusal() && index < count; ++index) {
    require(element_given("binaries", index, lengths[index] != 0 && binaries[index]));
    if (facts.refusal() == CL_INVALID_BINARY && (!statuses || statuses[index] != CL_SUCCESS || index + 1 == count))
      throw invalid_binary(index, lengths[index], BinaryProblem::unreadable);
  }
}

void check_clCreateProgramWithBuiltInKernels(Facts& facts, cl_context context, cl_uint count,
                                             const cl_device_id* devices, const char* names, cl_int*) {
  check_named_devices(facts, context, count, devices);
  require(pointer_given("kernel_names", names));
  if (facts.refusal() == CL_INVALID_VALUE) throw unknown_built_in_kernels(names);
}

void check_clCreateProgramWithIL(Facts& facts, cl_context context, const void* code, size_t length, cl_int*) {
  check_feature(facts, context, Optional::intermediate_language, CL_DEVICE_IL_VERSION);
  require(list_given({"length", length, "il", code}));
  if (facts.refusal() == CL_INVALID_VALUE)
    throw invalid_il(length, "is damaged, or is no SPIR-V that the devices take");
}

void check_clCreateProgramWithILKHR(Facts& facts, cl_context context, const void* code, size_t length, cl_int* status) {
  check_clCreateProgramWithIL(facts, context, code, length, status);
}

void check_clSetProgramSpecializationConstant(Facts& facts, cl_program program, cl_uint id, size_t size,
                                              const void* value) {
  check_program_feature(facts, program, Optional::intermediate_language, CL_DEVICE_IL_VERSION);
  if (facts.refusal() == CL_INVALID_PROGRAM) throw program_without_il();
  if (facts.refusal() == CL_INVALID_SPEC_ID) throw unknown_specialization_constant(id);
  if (facts.refusal() != CL_INVALID_VALUE) return;
  require(pointer_given("spec_value", value));
  throw wrong_specialization_size(id, size, std::nullopt);
}

void check_clSetProgramReleaseCallback(Facts& facts, cl_program program, BuildCallback, void*) {
  check_program_feature(facts, program, Optional::program_destructors);
}

void check_clRetainProgram(Facts& facts, cl_program program) { check_live(facts, program); }
void check_clReleaseProgram(Facts& facts, cl_program program) { check_live(facts, program); }

void check_clGetProgramBuildInfo(Facts& facts, cl_program program, cl_device_id device, cl_program_build_info name,
                                 size_t room, void* value, size_t*) {
  check_live(facts, program);
  check_listed(facts, device, devices_of(facts, program), ObjectType::program);
  check_answer(facts, name, room, value, facts.api().clGetProgramBuildInfo, program, device);
}

void check_clBuildProgram(Facts& facts, cl_program program, cl_uint count, const cl_device_id* devices, const char*,
                          BuildCallback callback, void* user_data) {
  check_rebuild(facts, BuildStep::build, program, count, devices, callback, user_data);
}

void check_clCompileProgram(Facts& facts, cl_program program, cl_uint count, const cl_device_id* devices, const char*,
                            cl_uint header_count, const cl_program* headers, const char** names, BuildCallback callback,
                            void* user_data) {
  check_live(facts, program);
  require(list_consistent({"num_input_headers", header_count, "input_headers", headers}));
  require(list_consistent({"num_input_headers", header_count, "header_include_names", names}));
  for (cl_uint index = 0; index < header_count; ++index) {
    check_live(facts, headers[index]);
    require(element_given("header_include_names", index, names[index]));
  }
  check_rebuild(facts, BuildStep::compile, program, count, devices, callback, user_data);
}

void check_clLinkProgram(Facts& facts, cl_context context, cl_uint count, const cl_device_id* named, const char*,
                         cl_uint input_count, const cl_program* inputs, BuildCallback callback, void* user_data,
                         cl_int*) {
  check_live(facts, context);
  const auto devices = check_devices(facts, count, named, devices_of(facts, context), ObjectType::context);
  require(list_given({"num_input_programs", input_count, "input_programs", inputs}));
  expect(facts, callback_for_data(callback, user_data));
  for (cl_program input : std::span(inputs, input_count)) check_live(facts, input);
  check_link_inputs(facts, devices, {inputs, input_count});
}

void check_clGetDeviceGlobalVariablePointerINTEL(Facts& facts, cl_device_id device, cl_program program,
                                                 const char* name, size_t*, void** pointer_out) {
  check_live(facts, program);
  check_live(facts, device);
  require(pointer_given("pointer_ret", pointer_out));
  check_variable(facts, program, device, name);
}

void check_clEnqueueWriteGlobalVariableINTEL(Facts& facts, cl_command_queue handle, cl_program program,
                                             const char* name, cl_bool, size_t size, size_t offset, const void* host,
                                             cl_uint waits, const cl_event* wait_list, cl_event*) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  check_member(facts, ObjectType::queue, queue.context, program);
  require(pointer_given("ptr", host));
  check_variable(facts, program, queue.device, name);
  if (facts.refusal() == CL_INVALID_VALUE) throw outside_variable(name, offset, size, std::nullopt);
}

void check_clEnqueueReadGlobalVariableINTEL(Facts& facts, cl_command_queue queue, cl_program program, const char* name,
                                            cl_bool blocking, size_t size, size_t offset, void* host, cl_uint waits,
                                            const cl_event* wait_list, cl_event* event) {
  check_clEnqueueWriteGlobalVariableINTEL(facts, queue, program, name, blocking, size, offset, host, waits, wait_list,
                                          event);
}

}  // namespace claro::rules
