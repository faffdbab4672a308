// Creating and building programs, and taking kernels from them.

#include "layer/explain/device_enqueue.h"
#include "layer/explain/inquiry.h"
#include "rules/device_enqueue.h"
#include "rules/kernel.h"
#include "rules/program.h"

namespace claro::layer {
namespace {

using rules::BuildStep;

std::string_view text(const Inquiry& call, std::string_view parameter) {
  const char* given = call.get<const char*>(parameter);
  return given ? given : "";
}

cl_build_status build_status(cl_program program, cl_device_id device) {
  return ask<cl_build_status>(vendor.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS)
      .value_or(CL_BUILD_NONE);
}

void create_from_source(Inquiry& call) {
  if (!call.check(rules::list_given(call.list("count", "strings")))) return;
  for (size_t index = 0; index < call.get("count"); ++index)
    call.check(rules::element_given("strings", index, call.get<const char* const*>("strings")[index]));
}

void create_from_binary(Inquiry& call) {
  if (!call.require_pointer("lengths") || !call.require_pointer("binaries")) return;
  const auto* lengths = call.get<const size_t*>("lengths");
  const auto* verdicts = call.get<const cl_int*>("binary_status");
  for (size_t index = 0; index < call.get("num_devices"); ++index) {
    call.check(
        rules::element_given("binaries", index, lengths[index] && call.get<const void* const*>("binaries")[index]));
    if (!verdicts || verdicts[index] != CL_SUCCESS)
      call.presume(rules::invalid_binary(index, lengths[index], rules::BinaryProblem::unreadable));
  }
}

void create_built_in(Inquiry& call) {
  if (call.require_pointer("kernel_names")) call.presume(rules::unknown_built_in_kernels(text(call, "kernel_names")));
}

/// `program` is null for a link that returned none.
void show_log(Inquiry& call, BuildStep step, cl_program program) {
  std::vector<cl_device_id> devices = call.devices();
  if (devices.empty()) return;
  if (program)
    std::ranges::stable_partition(devices,
                                  [&](cl_device_id device) { return build_status(program, device) == CL_BUILD_ERROR; });
  const std::string log =
      program ? ask_text(vendor.clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_LOG) : "";
  // A driver without a feature may blame either the option that names the language or the source.
  const std::string_view builtin = program ? unsupported_enqueue_builtin(program, devices[0]) : "";
  const auto with_cause = [&](const rules::Failure& symptom) {
    return builtin.empty() ? symptom : rules::device_enqueue_absent(symptom, builtin, device_name(devices[0]));
  };
  call.presume({.failure = with_cause(rules::options_refused(step, text(call, "options"))), .build_log = log});
  call.presume({.failure = with_cause(rules::build_failed(step, device_name(devices[0]), "")),
                .build_log = log.empty() ? "(the driver gives no log)" : log,
                .beats_driver = !log.empty()});
}

void build(Inquiry& call) {
  auto* program = call.handle<cl_program>();
  const BuildStep step = call.info.name == "clBuildProgram" ? BuildStep::build : BuildStep::compile;
  show_log(call, step, program);
  if (call.status == CL_BUILD_PROGRAM_FAILURE || call.status == CL_COMPILE_PROGRAM_FAILURE) return;

  const std::string_view maker = objects::find(program)->maker->name;
  rules::RebuildFacts facts{.step = step,
                            .has_source = maker == "clCreateProgramWithSource" || maker == "clCreateProgramWithIL",
                            .has_binary = maker == "clCreateProgramWithBinary"};
  for (cl_device_id device : call.devices()) facts.in_progress |= build_status(program, device) == CL_BUILD_IN_PROGRESS;
  objects::for_each_held([&](const Object& object) { facts.kernel_count += object.program == program; });
  call.check(rules::program_can_build(facts));
}

void link(Inquiry& call) {
  show_log(call, BuildStep::link, call.returned_program);
  const auto inputs = call.handles<cl_program>();
  for (cl_device_id device : call.devices())
    for (size_t index = 0; index < inputs.size(); ++index) {
      const auto type =
          ask<cl_program_binary_type>(vendor.clGetProgramBuildInfo, inputs[index], device, CL_PROGRAM_BINARY_TYPE);
      if (type && (*type == CL_PROGRAM_BINARY_TYPE_NONE || *type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE))
        call.check(rules::link_input_not_compiled(index, *type, device_name(device)),
                   objects::find(inputs[index])->failed_build);
    }
}

/// True if the program has an executable.
bool need_executable(Inquiry& call) {
  auto* program = call.handle<cl_program>();
  const FindingId failure = objects::find(program)->failed_build;
  cl_build_status status = failure ? CL_BUILD_ERROR : CL_BUILD_NONE;
  for (cl_device_id device : call.devices())
    if (const cl_build_status own = build_status(program, device); own != CL_BUILD_NONE && status != CL_BUILD_SUCCESS)
      status = own;
  if (status == CL_BUILD_SUCCESS && call.status != CL_INVALID_PROGRAM_EXECUTABLE) return true;
  return call.check(rules::program_not_built(status), failure);
}

void create_kernel(Inquiry& call) {
  if (!need_executable(call) || !call.require_pointer("kernel_name")) return;
  call.presume(
      rules::unknown_kernel(text(call, "kernel_name"),
                            ask_text(vendor.clGetProgramInfo, call.handle<cl_program>(), CL_PROGRAM_KERNEL_NAMES)));
  call.presume(rules::kernel_definitions_differ(text(call, "kernel_name")));
}

void create_kernels(Inquiry& call) {
  if (!need_executable(call)) return;
  const auto count = ask<size_t>(vendor.clGetProgramInfo, call.handle<cl_program>(), CL_PROGRAM_NUM_KERNELS);
  call.check(rules::output_has_room(call.list("num_kernels", "kernels"), count.value_or(0)));
}

void query_program(Inquiry& call) {
  if (call.status == CL_INVALID_PROGRAM_EXECUTABLE) need_executable(call);
}

constexpr Examiner kExaminers[] = {
    {"clCreateProgramWithSource", create_from_source},
    {"clCreateProgramWithBinary", create_from_binary},
    {"clCreateProgramWithBuiltInKernels", create_built_in},
    {"clBuildProgram", build},
    {"clCompileProgram", build},
    {"clLinkProgram", link},
    {"clCreateKernelsInProgram", create_kernels},
    {"clCreateKernel", create_kernel},
    {"clGetProgramInfo", query_program},
};

}  // namespace

void examine_program_call(Inquiry& call) { examine_with(kExaminers, call); }

}  // namespace claro::layer
